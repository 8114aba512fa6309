//! Whether two builds differ on an input, as a run would judge it.

use framelab_history::Lab;
use framelab_model::{Attachment, Case, CaseKey, FindingKind, Output, RunKind, Target, Verdict};
use framelab_report::describe;
use framelab_worker::LocalBuild;
use tokio::runtime::Handle;

use super::attempt::Input;
use super::faults::Fault;
use crate::probe::Subject;
use crate::{Context, Error, Result};
use framelab_worker::lasting;

/// Sound and the log are dated by the start of a window, which is no longer than this.
const WINDOW_MILLIS: u32 = 100;

/// Whether two trials gave the very same, so that no threshold needs asking.
pub(super) fn are_equal(one: &Output, other: &Output) -> bool {
    (one.outcome, &one.frames, one.replay, &one.errors)
        == (other.outcome, &other.frames, other.replay, &other.errors)
        && one.recording().state == other.recording().state
        && one.recording().timeline.map(|it| (it.millis, it.sound))
            == other.recording().timeline.map(|it| (it.millis, it.sound))
}

/// A case has one difference, whatever it is.
pub(super) fn difference_key(target: &Target, case: &Case) -> String {
    format!("difference {}", CaseKey::new(&target.id, &case.name))
}

pub(super) struct Versus<'a> {
    pub target: &'a Target,
    pub case: &'a Case,
    pub folder: Option<&'a std::path::PathBuf>,
    pub context: &'a Context,
    pub runtime: &'a Handle,
}

impl Versus<'_> {
    /// Runs both, in a lab that is thrown away.
    pub(super) fn difference(
        &self,
        builds: [&LocalBuild; 2],
        input: &Input,
    ) -> Result<Option<Fault>> {
        let scratch = tempfile::tempdir_in(&self.context.options.scratch).map_err(Error::system)?;
        let lab = Lab::create(scratch.path().join("lab"))?;
        let mut case = lasting(self.target, self.case, input.millis);
        let script = Attachment {
            name: "explored.input".to_owned(),
            digest: lab.blobs().add(input.script().to_string().as_bytes())?,
        };
        case.play
            .iter_mut()
            .for_each(|play| play.input = Some(script.clone()));
        // One play of each says nothing sure about cost.
        let mut cost = self.target.cost;
        cost.judged = false;
        let subject = Subject {
            target: Target {
                cases: vec![case],
                cost,
                ..self.target.clone()
            },
            folder: self.folder.cloned(),
        };
        let run = |build: &LocalBuild| {
            let plan = subject.plan(&build.build, RunKind::Repro, "explore");
            self.runtime
                .block_on(subject.run(&lab, &plan, build, self.context))
        };
        let report = lab.compare_case(run(builds[0])?, run(builds[1])?, &subject.key())?;
        let first = report
            .comparison
            .play
            .as_ref()
            .and_then(|it| it.first_difference.as_ref());
        Ok((report.verdict != Verdict::Same).then(|| Fault {
            kind: FindingKind::Difference,
            key: difference_key(self.target, self.case),
            title: match report.comparison.explanations.first() {
                Some(explanation) => explanation.text.clone(),
                None => describe::title(&report),
            },
            millis: first.map_or(input.millis, |first| first.millis + WINDOW_MILLIS),
            backtrace: None,
        }))
    }
}
