//! What is missing on this machine, found by trying each thing.

mod browser;
mod engine_data;
mod machine;
mod problem;
mod trial;

use std::path::Path;

use framelab_history::{FORMAT_VERSION, Lab};
use framelab_model::{BuildKind, Driver};
use framelab_report::count;
use framelab_worker::{Isolation, LocalBuild, Sandbox};
use serde::Serialize;

use self::machine::{room, trial};
use self::problem::Problem;
use crate::targets::{Prepared, Selection};
use crate::{Context, Engine, Result};

/// One thing that was tried.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// What was tried.
    pub name: &'static str,
    /// Whether it works.
    pub ok: bool,
    /// Whether running cases needs it. The others are needed only for what `finding` says.
    pub required: bool,
    /// What was found, or what to do about it.
    pub finding: String,
}

impl Check {
    fn new(name: &'static str, required: bool, tried: Result<String>) -> Self {
        Self {
            name,
            required,
            ok: tried.is_ok(),
            finding: tried.unwrap_or_else(|error| error.with_causes()),
        }
    }
}

/// Checks this machine and a lab's folder, and also an engine that has a path and any targets.
pub async fn check(
    lab: &Path,
    engine: &Engine,
    targets: Option<&Selection>,
    context: &Context,
) -> Vec<Check> {
    let overlay = match trial(Isolation::Overlay, false).await {
        Ok(_) => Ok("cases get the game through an overlay, at no cost per byte".to_owned()),
        Err(error) => {
            Err(error.context("each job will copy the game, and engines can reach the lab; allow user namespaces to avoid that"))
        }
    };
    let strict = trial(Isolation::Overlay, true).await;
    let strict = strict.map(|_| format!("--sandbox strict works, with {}", Sandbox::default()));
    let mut checks = vec![
        Check::new("running a case", true, trial(Isolation::Copy, false).await),
        Check::new("overlay", false, overlay),
        Check::new("sandbox", false, strict),
        Check::new("fixed addresses", false, machine::fixed_addresses()),
        Check::new("scratch space", true, room(&std::env::temp_dir())),
        Check::new("cache", true, room(&context.cache)),
        Check::new("lab", true, check_lab(lab)),
        Check::new("git", false, machine::git()),
        Check::new("python", false, machine::python()),
    ];
    let prepared = targets.map(|selection| selection.prepare(None, context));
    let mut known = prepared.iter().flatten().flat_map(|it| &it.targets);
    let has_pages = known.any(|it| it.target.browser.is_some());
    checks.push(Check::new("browser", has_pages, browser::check().await));
    if engine.path.is_some() {
        let build = engine.resolve(&context.cache);
        let prepared = prepared.as_ref().and_then(|it| it.as_ref().ok());
        let data = match &build {
            Ok(build) if is_scummvm(build, prepared) => Some(engine_data::check(build).await),
            _ => None,
        };
        let engine = build.map(|it| format!("{}, build {}", it.build.exe, it.build.digest.short()));
        checks.push(Check::new("engine", true, engine));
        checks.extend(data.map(|data| Check::new("engine data", false, data)));
    }
    checks.extend(prepared.map(|it| Check::new("targets", true, it.and_then(check_targets))));
    checks
}

fn check_lab(lab: &Path) -> Result<String> {
    let state = match Lab::open(lab) {
        Ok(_) => format!("format {FORMAT_VERSION}"),
        Err(framelab_history::Error::NoLab(_)) => "none yet".to_owned(),
        Err(error) => return Err(error.into()),
    };
    Ok(format!("{state}; {}", room(lab)?))
}

/// By its name, or by the driver that the targets start it with.
fn is_scummvm(build: &LocalBuild, prepared: Option<&Prepared>) -> bool {
    let mut targets = prepared.iter().flat_map(|it| &it.targets);
    build.build.kind != BuildKind::Builtin
        && (build.build.exe.to_lowercase().contains("scummvm")
            || targets.any(|it| matches!(it.target.driver, Driver::Scummvm(_))))
}

fn check_targets(prepared: Prepared) -> Result<String> {
    let absent = prepared
        .targets
        .iter()
        .map(|planned| &planned.target)
        .filter(|target| !target.cases.is_empty() && !prepared.folders.contains_key(&target.id));
    match absent.count() {
        0 => Ok(count(prepared.targets.len(), "target")),
        absent => Err(Problem::NoFolders {
            targets: count(absent, "target"),
        }
        .into()),
    }
}
