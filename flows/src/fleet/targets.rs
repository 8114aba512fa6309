//! Sending targets and their games to a server.

use std::collections::HashSet;

use framelab_model::{DataHome, Target, TargetList};
use framelab_worker::remote::{RemoteLab, push};

use crate::targets::{Prepared, Selection};
use crate::{Context, Refusal, Result};

/// A list of targets that a server now has.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct PushedTargets {
    /// How many targets it holds.
    pub targets: usize,
    /// How many cases, without those that come with a build.
    pub cases: usize,
    /// What had to be sent.
    pub pushed: push::Pushed,
}

/// Replaces the server's list of this name, and uploads the files that the lab lacks.
pub async fn push_targets(
    lab: &RemoteLab,
    selection: &Selection,
    list: &str,
    context: &Context,
) -> Result<PushedTargets> {
    let selection = Selection {
        is_for_fleet: true,
        ..selection.clone()
    };
    let prepared = selection.prepare(None, context)?;
    let targets = || prepared.targets.iter().map(|planned| &planned.target);
    if let Some(target) = targets().find(|target| is_unknown(target)) {
        return Err(Refusal::PushWithoutData {
            target: target.id.clone(),
        }
        .into());
    }

    Ok(PushedTargets {
        targets: prepared.targets.len(),
        cases: targets().map(|target| target.cases.len()).sum(),
        pushed: send(lab, &prepared, list).await?,
    })
}

fn is_unknown(target: &Target) -> bool {
    target.data.digest.is_none() && !matches!(target.data.home, DataHome::Build { .. })
}

async fn send(lab: &RemoteLab, prepared: &Prepared, name: &str) -> Result<push::Pushed> {
    let mut pushed = push::files(lab, prepared.attachments.clone()).await?;
    let mut sent = HashSet::new();
    for target in prepared.targets.iter().map(|planned| &planned.target) {
        if let (DataHome::Lab, Some(digest)) = (&target.data.home, target.data.digest)
            && let (Some(tree), Some(folder)) = (
                prepared.trees.get(&digest),
                prepared.folders.get(&target.id),
            )
            && sent.insert(digest)
        {
            pushed += push::tree(lab, tree, folder).await?;
        }
    }
    let list = TargetList {
        name: name.to_owned(),
        targets: prepared.targets.clone(),
    };
    lab.client().replace_target_list(&list).await?;
    Ok(pushed)
}
