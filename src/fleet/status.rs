//! `framelab status`

use std::io::IsTerminal;

use framelab_model::{RunId, Status};
use framelab_report::printable;
use framelab_worker::remote::Client;

use super::server::ServerArgs;
use crate::exit::{Failure, Finish};
use crate::output;
use crate::runtime::block_on;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The run's number
    #[arg(required_unless_present = "key")]
    run: Option<RunId>,
    /// The key that the run was planned under, in place of its number
    #[arg(long, value_name = "TEXT", conflicts_with = "run")]
    key: Option<String>,
    /// Say that no more results are on their way, so that people hear of missing ones
    #[arg(long)]
    close: bool,
    /// Print the run's counts, shards and workers as JSON, in place of its report
    #[arg(long)]
    json: bool,
    /// Add to that, for each shard with missing cases, the workers that have its games
    #[arg(long, requires = "json")]
    holders: bool,
    #[command(flatten)]
    server: ServerArgs,
}

impl Args {
    pub fn run(self) -> Finish {
        let lab = self.server.connect()?;
        Ok(block_on(self.show(lab.client()))?.into())
    }

    async fn show(&self, client: &Client) -> Result<Status, Failure> {
        let mut state = match (self.run, self.key.as_deref()) {
            (Some(run), _) => client.run_state(run).await?,
            (None, key) => client.run_state_by_key(key.unwrap_or_default()).await?,
        };
        let run = state.progress.summary.run;
        if self.close {
            state = client.close_run(run).await?;
        }
        if self.json {
            let mut json = serde_json::json!(state);
            if self.holders {
                json["holders"] = serde_json::json!(client.holders(run).await?);
            }
            output::json(&json)?;
            return Ok(state.progress.summary.status);
        }
        let report = client.run_report(run, None).await?;
        let colour = std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        output::text(&framelab_report::text(&report, colour))?;
        output::line(format!("\nReview it at {}", printable(&state.page)))?;
        Ok(report.summary.status)
    }
}
