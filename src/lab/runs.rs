//! `framelab runs`: the lab's runs, newest first.

use super::location::LabDir;
use crate::exit::{Exit, Finish};
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    lab: LabDir,
    /// Only this series
    #[arg(long, value_name = "NAME")]
    series: Option<String>,
    /// How many runs to list, from the newest
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: u32,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Finish {
        let runs = self
            .lab
            .open()?
            .latest_runs(self.series.as_deref(), self.limit)?;
        if self.json {
            output::json(&serde_json::json!({ "runs": runs }))?;
        } else {
            output::text(&framelab_report::runs_table(&runs))?;
        }
        Ok(Exit::Quiet)
    }
}
