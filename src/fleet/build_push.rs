//! `framelab build push`

use clap::builder::NonEmptyStringValueParser;
use framelab_flows::fleet::push_build;
use serde_json::json;

use super::server::{ServerArgs, describe, users_cache};
use crate::exit::{Exit, Finish};
use crate::lab::engine::EngineArgs;
use crate::observer::{Cases, context};
use crate::output;
use crate::runtime::block_on;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    engine: EngineArgs,
    /// A name for the build, which its runs take unless they are given another
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    /// The commit that it was built from, which its runs take unless they are given another
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    commit: Option<String>,
    /// Print the build, and what was sent, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: ServerArgs,
}

impl Args {
    pub fn run(self) -> Finish {
        let lab = self.server.connect()?;
        let (engine, context) = (self.engine.into(), context(users_cache(), Cases::Hidden));
        let (build, pushed) =
            block_on(push_build(&lab, &engine, self.label, self.commit, &context))?;
        if self.json {
            output::json(&json!({ "build": build, "pushed": pushed }))?;
        } else {
            output::note(describe(pushed));
            output::line(build.build.digest.to_string())?;
        }
        Ok(Exit::Quiet)
    }
}
