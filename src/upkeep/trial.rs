//! For `doctor`: one case, run in a lab of its own.

use std::fs;
use std::sync::Arc;

use framelab_history::Lab;
use framelab_model::{CaseReport, Plan, PlannedTarget, Target};
use framelab_worker::{Isolation, LocalBuild, Options, Places};

use crate::exit::Failure;
use crate::lab::execute::runtime;

const TARGET: &str = "trial";

/// How the case went.
pub struct Trial {
    pub case: CaseReport,
    /// Masked.
    pub log: String,
}

impl Trial {
    /// Runs a target's one case, in a game made of these names and texts.
    pub fn run(
        build: &LocalBuild,
        mut target: Target,
        files: &[(&str, &str)],
        isolation: Isolation,
    ) -> Result<Self, Failure> {
        let dir = tempfile::tempdir().map_err(Failure::lab)?;
        let game = dir.path().join("game");
        fs::create_dir(&game).map_err(Failure::lab)?;
        for (name, text) in files {
            fs::write(game.join(name), text).map_err(Failure::lab)?;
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
        let options = Options {
            isolation,
            ..Options::default()
        };
        let (link, shard) = (Arc::new(lab.clone()), lab.shard(run, None)?);
        let work = framelab_worker::work(link, shard, places, options, drop, Default::default());
        runtime()?.block_on(work).map_err(Failure::lab)?;
        let case = lab.report(run)?.cases.pop();
        let case = case.ok_or_else(|| Failure::incomplete("a trial case did not run"))?;
        let attempts = lab.attempts(run, &case.key())?;
        let log = attempts.first().and_then(|attempt| attempt.output.log);
        let log = log.map(|log| lab.blobs().text(log)).transpose()?;
        Ok(Self {
            case,
            log: log.unwrap_or_default(),
        })
    }
}
