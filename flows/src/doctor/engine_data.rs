//! Whether a ScummVM build finds its fonts and data files.

use framelab_model::{Case, Driver, ScummvmDriver, Target};
use framelab_worker::{EngineData, Isolation, LocalBuild};

use super::problem::Problem;
use super::trial::Trial;
use crate::Result;

const SCRIPT: &str = "trial.lingo";

/// Asks the engine itself, since a launcher or an installed build may know places of its own.
pub(super) async fn check(build: &LocalBuild) -> Result<String> {
    let target = Target {
        cases: vec![Case::named(SCRIPT)],
        driver: Driver::Scummvm(ScummvmDriver {
            game_id: Some("directortest".into()),
            debugflags: vec!["fast".into()],
            ..ScummvmDriver::default()
        }),
        ..Target::default()
    };
    let game = [("lingotests", ""), (SCRIPT, "put 1\n")];
    let log = Trial::run(build, target, &game, (Isolation::Copy, false))
        .await?
        .log;
    let found = EngineData::find(&build.program());
    let missing: Vec<&str> = if log.contains(SCRIPT) && log.contains(" Director game") {
        let is_warned_of = |file: &&str| {
            let mut warnings = log.lines().filter(|line| line.starts_with("WARNING: "));
            warnings.any(|line| line.contains(file))
        };
        EngineData::NEEDED
            .into_iter()
            .filter(is_warned_of)
            .collect()
    } else {
        // It has no Director engine to ask.
        found.missing()
    };
    match (missing.is_empty(), found.data) {
        (true, Some(folder)) => Ok(format!("in {}", folder.display())),
        (true, None) => Ok("ScummVM finds them by itself".to_owned()),
        (false, folder) => Err(Problem::EngineData {
            missing: missing.join(" and "),
            folder: folder.map_or("the program's folder".into(), |it| it.display().to_string()),
        }
        .into()),
    }
}
