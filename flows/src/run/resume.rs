//! The rest of a run, with the very build and data that it began with.

use std::path::PathBuf;

use framelab_history::Lab;
use framelab_model::{BuildKind, RunId};
use framelab_report::describe;

use crate::shard::run_locally;
use crate::targets::Selection;
use crate::{Context, Engine, Refusal, Result};

/// Runs the cases that have no result. Their settings are the stored ones: the target file only
/// says where the games are. `engine` and `targets` default to those that the run began with.
pub async fn resume(
    lab: &Lab,
    run: RunId,
    mut engine: Engine,
    targets: Option<PathBuf>,
    context: &Context,
) -> Result<()> {
    let (shard, origin) = (lab.compact_shard(run, None)?.shard, lab.origin(run)?);
    let counts = lab.summary(run)?.counts;
    if let Some(note) = describe::trimmed(&counts).filter(|_| counts.missing > 0) {
        return Err(Refusal::ResumeTrimmed { run, note }.into());
    }
    if shard.cases.is_empty() {
        return Ok(());
    }
    engine.path = engine.path.or(origin.engine.map(PathBuf::from));
    if engine.path.is_none() {
        return Err(Refusal::ResumeWithoutEngine { run }.into());
    }
    if shard.build.kind == BuildKind::Folder {
        engine.exe.get_or_insert(shard.build.exe.clone());
    }
    let build = engine.resolve(&context.cache)?;
    if !build.is(&shard.build) {
        return Err(Refusal::ResumeWithOtherBuild {
            then: shard.build.digest.short(),
            now: build.build.digest.short(),
            run,
        }
        .into());
    }
    let selection = Selection {
        file: targets.or(origin.targets.map(PathBuf::from)),
        targets: shard.targets.iter().map(|it| it.id.clone()).collect(),
        ..Selection::default()
    };
    let prepared = selection.prepare(Some(&build), context)?;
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
            return Err(Refusal::ResumeWithOtherData {
                target: then.id.clone(),
                what,
                run,
            }
            .into());
        }
    }
    run_locally(lab, run, prepared.places(&build), context).await?;
    Ok(())
}
