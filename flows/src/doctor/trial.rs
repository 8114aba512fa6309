//! One case, run in a lab of its own.

use std::fs;

use framelab_history::Lab;
use framelab_model::{CaseReport, Plan, PlannedTarget, Target};
use framelab_worker::{Isolation, LocalBuild, Places};

use super::problem::Problem;
use crate::shard::run_locally;
use crate::{Context, Error, Result};

const TARGET: &str = "trial";

/// How the case went.
pub(super) struct Trial {
    pub case: CaseReport,
    /// Masked.
    pub log: String,
}

impl Trial {
    /// Runs a target's one case, in a game made of these names and texts.
    pub(super) async fn run(
        build: &LocalBuild,
        mut target: Target,
        files: &[(&str, &str)],
        (isolation, is_strict): (Isolation, bool),
    ) -> Result<Self> {
        let dir = tempfile::tempdir().map_err(Error::system)?;
        let game = dir.path().join("game");
        fs::create_dir(&game).map_err(Error::system)?;
        for (name, text) in files {
            fs::write(game.join(name), text).map_err(Error::system)?;
        }
        target.id = TARGET.into();
        let planned = PlannedTarget {
            target,
            filtered: false,
        };
        let lab = Lab::create(dir.path().join("lab"))?;
        let mut plan = Plan::new(build.build.clone(), vec![planned]);
        plan.confirm.attempts = 0;
        let run = lab.plan(&plan)?;
        let places = Places {
            build_root: build.root.clone(),
            folders: [(TARGET.to_owned(), game)].into(),
        };
        let mut context = Context::new(dir.path().join("cache"), ());
        (context.options.isolation, context.options.sandbox.is_strict) = (isolation, is_strict);
        run_locally(&lab, run, places, &context).await?;
        let case = lab.report(run)?.cases.pop();
        let case = case.ok_or(Problem::NoTrialResult)?;
        let attempts = lab.attempts(run, &case.key())?;
        let log = attempts.first().and_then(|attempt| attempt.output.log);
        let log = log.map(|log| lab.blobs().text(log)).transpose()?;
        Ok(Self {
            case,
            log: log.unwrap_or_default(),
        })
    }
}
