//! `framelab build push`

use std::path::Path;

use clap::builder::NonEmptyStringValueParser;
use framelab_model::{BuildKind, PushedBuild};
use framelab_worker::remote::push;
use serde_json::json;

use super::say;
use super::server::{ServerArgs, describe, users_cache};
use crate::exit::{Exit, Failure, Finish};
use crate::lab::engine::EngineArgs;
use crate::lab::execute::runtime;
use crate::lab::stale::{self, Claim};
use crate::output;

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
        let local = self.engine.resolve(&users_cache())?;
        if local.build.kind == BuildKind::Script {
            say(
                "warning: only this script is sent, and not what it starts; give --engine its folder",
            );
        }
        let build = PushedBuild {
            build: local.without_dependencies(),
            label: self.label,
            commit: self.commit,
        };
        let pushed = runtime()?.block_on(async {
            let pushed = push::tree(&lab, &local.tree, &local.root).await?;
            lab.client().post::<()>("pushed-builds", &build).await?;
            // The commit is looked up in the folder that it is pushed from, if that is a checkout.
            let here = Some(Path::new("."));
            if let Some(claim) = Claim::new(&build.build, build.commit.as_deref(), here) {
                stale::warn(
                    claim
                        .doubt_on(&lab)
                        .await
                        .or_else(|| claim.doubt_by_age(&local)),
                );
            }
            Ok::<_, Failure>(pushed)
        })?;
        if self.json {
            output::json(&json!({ "build": build, "pushed": pushed }))?;
        } else {
            say(describe(pushed));
            output::line(build.build.digest.to_string())?;
        }
        Ok(Exit::Quiet)
    }
}
