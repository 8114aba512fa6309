//! `framelab targets push`

use std::collections::HashSet;

use clap::builder::NonEmptyStringValueParser;
use framelab_model::{DataHome, Target, TargetList};
use framelab_report::count;
use framelab_worker::remote::{RemoteLab, push};
use serde_json::json;

use super::server::{ServerArgs, describe, users_cache};
use crate::exit::{Exit, Failure, Finish};
use crate::lab::execute::runtime;
use crate::output;
use crate::targets::{Prepared, Selection};

/// The list that `targets push` replaces and `plan` takes, unless they are given another.
pub const DEFAULT_LIST: &str = "default";

#[derive(Debug, clap::Args)]
pub struct PushTargets {
    #[command(flatten)]
    selection: Selection,
    /// The list on the server that these targets replace
    #[arg(long, value_name = "NAME", default_value = DEFAULT_LIST, value_parser = NonEmptyStringValueParser::new())]
    list: String,
    /// Print what was sent as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: ServerArgs,
}

impl PushTargets {
    pub fn run(self) -> Finish {
        let lab = self.server.connect()?;
        let prepared = self.selection.prepare(None, &users_cache())?;
        let targets = || prepared.targets.iter().map(|planned| &planned.target);
        if let Some(target) = targets().find(|target| is_unknown(target)) {
            return Err(Failure::usage(format!(
                "the folder of target {:?} is not on this machine, so no run could be complete: \
                 mend its path, choose other targets with --target, or give it \
                 `data = \"worker\"` and its `digest`",
                target.id
            )));
        }
        let pushed = runtime()?.block_on(send(&lab, &prepared, &self.list))?;
        let cases: usize = targets().map(|target| target.cases.len()).sum();
        let (list, targets) = (&self.list, prepared.targets.len());
        if self.json {
            output::json(
                &json!({ "list": list, "targets": targets, "cases": cases, "pushed": pushed }),
            )?;
        } else {
            let (targets, cases) = (count(targets, "target"), count(cases, "case"));
            output::line(format!(
                "The list {list:?} has {targets} with {cases}; {}.",
                describe(pushed)
            ))?;
        }
        Ok(Exit::Quiet)
    }
}

fn is_unknown(target: &Target) -> bool {
    target.data.digest.is_none() && !matches!(target.data.home, DataHome::Build { .. })
}

async fn send(lab: &RemoteLab, prepared: &Prepared, name: &str) -> Result<push::Pushed, Failure> {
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
    lab.client().post::<()>("target-lists", &list).await?;
    Ok(pushed)
}
