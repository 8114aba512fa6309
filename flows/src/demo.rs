//! Two real runs of the sample movies on the built-in engine, with changes between them.

use std::fs;
use std::path::{Path, PathBuf};

use framelab_detection::propose::Details;
use framelab_history::Lab;
use framelab_model::{
    Origin, Plan, PlannedTarget, Revision, RunKind, RunReport, RunSummary, Status,
};
use framelab_targets::samples;
use framelab_worker::LocalBuild;

use crate::engine::{BUILTIN, absolute};
use crate::run::record_plan;
use crate::shard::run_locally;
use crate::targets::{Prepared, Selection};
use crate::{Context, Error, Result, Shortfall};

/// The series of the demo's runs, which so never become the baselines of the user's own. Also the
/// demo's folder in the lab, and the reviewer whom its link signs in.
pub const NAME: &str = "demo";

const OWN_RULES: &str = "Own rules";
const DIRECTOR_6: &str = "Director 6 rules";
/// So many of the series' newest runs are searched for those two, among the user's `repro` runs.
const MAX_RUNS: u32 = 200;

const TARGETS: &str = include_str!("demo.toml");

/// A lab with the samples in it.
#[non_exhaustive]
pub struct Demo<'a> {
    lab: &'a Lab,
    /// Holds the samples' sources and the target files, so that a case can be run again by hand.
    folder: PathBuf,
    build: LocalBuild,
    context: &'a Context,
}

impl<'a> Demo<'a> {
    /// Writes the samples into the lab's folder.
    pub fn new(lab: &'a Lab, context: &'a Context) -> Result<Self> {
        let folder = lab.dir().join(NAME);
        let build = LocalBuild::builtin(&context.cache)?;
        for (path, content) in samples::files() {
            write(&folder.join(path), content)?;
        }
        Ok(Self {
            lab,
            folder,
            build,
            context,
        })
    }

    /// The two runs of an earlier demo, which are shown again so that their reviews stand.
    pub fn earlier(&self) -> Result<Option<[RunReport; 2]>> {
        let is_whole = |run: &RunSummary, label| {
            run.label.as_deref() == Some(label) && run.complete && run.counts.trimmed == 0
        };
        match &self
            .lab
            .latest_runs(Some(NAME), MAX_RUNS)?
            .into_iter()
            .filter(|it| it.kind == RunKind::Regular)
            .collect::<Vec<_>>()[..]
        {
            [after, before, ..] if is_whole(before, OWN_RULES) && is_whole(after, DIRECTOR_6) => {
                Ok(Some([
                    self.lab.report(before.run)?,
                    self.lab.report(after.run)?,
                ]))
            }
            _ => Ok(None),
        }
    }

    /// The first run: each movie by the rules of its own Director version.
    pub async fn play_by_own_rules(&self) -> Result<RunReport> {
        // With no ancestors, the first run is not compared with the last of an earlier demo.
        let fresh_start = Revision {
            ancestors: Some(Vec::new()),
            ..Revision::default()
        };
        let prepared = self.prepare("own-rules.toml", TARGETS)?;
        self.play(OWN_RULES, fresh_start, &prepared).await
    }

    /// The second run: every movie by the rules of Director 6, which changes some.
    pub async fn play_as_director_6(&self) -> Result<RunReport> {
        let as_six = TARGETS.replace("args = []", r#"args = ["--rules", "6"]"#);
        let prepared = self.prepare("director-6-rules.toml", &as_six)?;
        self.play(DIRECTOR_6, Revision::default(), &prepared).await
    }

    fn prepare(&self, file: &str, targets: &str) -> Result<Prepared> {
        let file = self.folder.join(file);
        write(&file, targets.as_bytes())?;

        let mut prepared = Selection::of_file(Some(file)).prepare(None, self.context)?;
        self.catalogue(&mut prepared)?;
        Ok(prepared)
    }

    /// Hashes each folder of compiled movies into a detection entry, as for a real game.
    fn catalogue(&self, prepared: &mut Prepared) -> Result<()> {
        for PlannedTarget { target, .. } in &mut prepared.targets {
            if target.id.starts_with("samples-")
                && let Some(folder) = prepared.folders.get(&target.id)
            {
                let details = Details {
                    title: Some("framelab samples".to_owned()),
                    extra: Some(target.id.clone()),
                    // Left to itself, the proposal takes the punycode sample for a Mac game.
                    platform: Some("windows".to_owned()),
                    files: target
                        .cases
                        .iter()
                        .filter_map(|case| case.file.clone())
                        .take(2)
                        .collect(),
                    ..Details::default()
                };
                target.edition = Some(
                    self.lab
                        .editions()
                        .add_edition_of(folder, &details, NAME)?
                        .edition,
                );
            }
        }
        Ok(())
    }

    async fn play(
        &self,
        label: &str,
        revision: Revision,
        prepared: &Prepared,
    ) -> Result<RunReport> {
        let plan = Plan {
            label: Some(label.to_owned()),
            series: NAME.to_owned(),
            revision,
            origin: Origin {
                engine: Some(BUILTIN.to_owned()),
                targets: absolute(&prepared.file),
                ..Origin::default()
            },
            ..Plan::new(self.build.build.clone(), prepared.targets.clone())
        };
        let run = record_plan(self.lab, &plan, prepared)?;
        run_locally(self.lab, run, prepared.places(&self.build), self.context).await?;
        let report = self.lab.report(run)?;
        if report.summary.status == Status::Incomplete {
            return Err(Shortfall::DemoUnfinished { run }.into());
        }
        Ok(report)
    }
}

fn write(path: &Path, content: &[u8]) -> Result<()> {
    // Files that are left alone keep their place in the cache of digests.
    if fs::read(path).is_ok_and(|old| old == content) {
        return Ok(());
    }
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, content))
        .map_err(|error| Error::system(error).context(format!("cannot write {}", path.display())))
}
