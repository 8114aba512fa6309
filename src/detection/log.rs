//! `framelab detect log`

use framelab_flows::catalogue::changes_text;
use serde_json::json;

use crate::exit::{Exit, Finish};
use crate::lab::location::LabDir;
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// One edition, even a removed one [default: all, without imports]
    edition: Option<String>,
    /// The most changes to list, newest first
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: u32,
    #[command(flatten)]
    lab: LabDir,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Finish {
    let lab = args.lab.open()?;
    let changes = lab
        .editions()
        .catalogue_changes(args.edition.as_deref(), args.limit)?;
    if let Some(edition) = args.edition.filter(|_| changes.is_empty()) {
        // Says that there is none such.
        lab.editions().edition(&edition)?;
    }
    if args.json {
        output::json(&json!({ "changes": changes }))?;
    } else {
        output::text(&changes_text(&changes))?;
    }
    Ok(Exit::Quiet)
}
