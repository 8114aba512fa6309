//! `framelab doctor`: what is missing on this machine, found by trying each thing.

use framelab_flows::Engine;
use framelab_flows::doctor::{self, Check};
use framelab_flows::targets::Selection;
use framelab_report::{columns, printable};
use serde_json::json;

use crate::exit::{Exit, Failure, Finish};
use crate::lab::engine::EngineArgs;
use crate::lab::location::LabDir;
use crate::observer::{Cases, context};
use crate::output;
use crate::runtime::block_on;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    engine: EngineArgs,
    /// A target file to check too
    #[arg(long, value_name = "FILE")]
    targets: Option<std::path::PathBuf>,
    #[command(flatten)]
    lab: LabDir,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Finish {
        let (engine, context) = (
            Engine::from(self.engine),
            context(self.lab.cache(), Cases::Hidden),
        );
        let own = Selection::of_file(self.targets.clone()).engine_or_own(engine.clone());
        let engine = own.unwrap_or(engine);
        let targets = self.targets.map(|file| Selection::of_file(Some(file)));
        let checking = doctor::check(&self.lab.dir, &engine, targets.as_ref(), &context);
        let checks = block_on(async { Ok::<_, Failure>(checking.await) })?;
        output::result(self.json, &json!({ "checks": checks }), |_| {
            columns(["state", "check", "finding"], checks.iter().map(row))
        })?;
        Ok(Exit::Incomplete.unless(checks.iter().all(|check| check.ok || !check.required)))
    }
}

fn row(check: &Check) -> [String; 3] {
    let state = match (check.ok, check.required) {
        (true, _) => "ok",
        (false, true) => "MISSING",
        (false, false) => "optional",
    };
    [state, check.name, &printable(&check.finding)].map(String::from)
}
