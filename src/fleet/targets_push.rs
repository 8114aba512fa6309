//! `framelab targets push`

use clap::builder::NonEmptyStringValueParser;
use framelab_flows::fleet::push_targets;
use framelab_report::count;
use serde_json::json;

use super::server::{ServerArgs, describe, users_cache};
use crate::exit::{Exit, Finish};
use crate::observer::{Cases, context};
use crate::output;
use crate::runtime::block_on;
use crate::targets::SelectionArgs;

/// The list that `targets push` replaces and `plan` takes, unless they are given another.
pub const DEFAULT_LIST: &str = "default";

#[derive(Debug, clap::Args)]
pub struct PushTargets {
    #[command(flatten)]
    selection: SelectionArgs,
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
        let (list, selection) = (&self.list, self.selection.into());
        let context = context(users_cache(), Cases::Hidden);
        let done = block_on(push_targets(&lab, &selection, list, &context))?;
        let (targets, cases, pushed) = (done.targets, done.cases, done.pushed);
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
