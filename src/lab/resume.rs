//! `framelab run --resume`: the rest of a run, with the very build and data that it began with.

use std::path::{Path, PathBuf};

use framelab_history::Lab;
use framelab_model::{BuildKind, RunId};
use framelab_report::describe;

use super::engine::EngineArgs;
use super::execute::MachineArgs;
use crate::exit::Failure;
use crate::targets::Selection;

/// Runs the cases that have no result. Their settings are the stored ones: the target file only
/// says where the games are.
pub fn finish(
    lab: &Lab,
    run: RunId,
    mut engine: EngineArgs,
    targets: Option<PathBuf>,
    cache: &Path,
    machine: &MachineArgs,
) -> Result<(), Failure> {
    let (shard, origin) = (lab.compact_shard(run, None)?.shard, lab.origin(run)?);
    let counts = lab.summary(run)?.counts;
    if let Some(note) = describe::trimmed(&counts).filter(|_| counts.missing > 0) {
        return Err(Failure::usage(format!(
            "run {run} cannot be finished: {note}; start a new run"
        )));
    }
    if shard.cases.is_empty() {
        return Ok(());
    }
    engine.engine = engine.engine.or(origin.engine.map(PathBuf::from));
    if engine.engine.is_none() {
        return Err(Failure::usage(format!(
            "run {run} was not started on this machine: name its build with --engine"
        )));
    }
    if shard.build.kind == BuildKind::Folder {
        engine.exe.get_or_insert(shard.build.exe.clone());
    }
    let build = engine.resolve(cache)?;
    if !build.is(&shard.build) {
        return Err(Failure::usage(format!(
            "run {run} is of the build {}, and the engine is now {}: name the old one with --engine, or start a new run",
            shard.build.digest.short(),
            build.build.digest.short()
        )));
    }
    let mut selection = Selection::default();
    selection.file.targets = targets.or(origin.targets.map(PathBuf::from));
    selection.file.target = shard
        .targets
        .iter()
        .map(|target| target.id.clone())
        .collect();
    let prepared = selection.prepare(Some((&build.tree, &build.root)), cache)?;
    for then in &shard.targets {
        let now = prepared
            .targets
            .iter()
            .find(|now| now.target.id == then.id)
            .and_then(|now| now.target.data.digest);
        if now.is_some() && now != then.data.digest {
            let what = if then.data.digest.is_some() {
                "has changed since"
            } else {
                "was missing when"
            };
            return Err(Failure::usage(format!(
                "the folder of the target {:?} {what} run {run} began: start a new run",
                then.id
            )));
        }
    }
    machine
        .run_here(lab, run, None, &build, &prepared)
        .map(drop)
}
