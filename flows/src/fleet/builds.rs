//! Before and after a CI job builds the engine.

use std::path::{Path, PathBuf};

use framelab_model::{BuildKind, PushedBuild};
use framelab_worker::remote::RemoteLab;
use framelab_worker::remote::push::{self, Pushed};

use crate::git::Git;
use crate::stale::{self, Claim};
use crate::{Context, Engine, Event, Refusal, Result, leftovers};

/// Removes the last build's program and its copies from a git checkout, and gives their paths.
/// `engine` is what the build makes, and `exe` the executable within that.
pub fn clear_build(checkout: &Path, engine: &Path, exe: Option<&str>) -> Result<Vec<PathBuf>> {
    let checkout = Git::open(checkout).map_err(|_| Refusal::NoCheckout)?;
    leftovers::remove(&checkout, engine, exe)
}

/// Uploads the files of a build that the lab lacks. Its runs take `label` and `commit` unless they
/// are given others. The commit is looked up in the current folder, if that is a checkout.
pub async fn push_build(
    lab: &RemoteLab,
    engine: &Engine,
    label: Option<String>,
    commit: Option<String>,
    context: &Context,
) -> Result<(PushedBuild, Pushed)> {
    let local = engine.resolve(&context.cache)?;
    if local.build.kind == BuildKind::Script {
        context.notify(Event::InputWarning(
            "only this script is sent, and not what it starts; give --engine its folder",
        ));
    }
    let build = PushedBuild {
        build: local.without_dependencies(),
        label,
        commit,
    };
    let pushed = push::tree(lab, &local.tree, &local.root).await?;
    lab.client().add_pushed_build(&build).await?;
    if let Some(claim) = Claim::new(&build.build, build.commit.as_deref(), Some(Path::new("."))) {
        let doubt = claim.doubt_on(lab).await;
        stale::warn(doubt.or_else(|| claim.doubt_by_age(&local)), context);
    }
    Ok((build, pushed))
}
