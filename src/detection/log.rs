//! `framelab detect log`

use framelab_history::catalogue::{EditionAction, EditionChange};
use framelab_report::columns;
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
        output::text(&columns(
            ["WHEN", "WHO", "EDITION", "WHAT"],
            changes.iter().map(row),
        ))?;
    }
    Ok(Exit::Quiet)
}

fn row(change: &EditionChange) -> [String; 4] {
    let fields = change
        .fields
        .iter()
        .map(|it| format!("{} {:?} to {:?}", it.field, it.old, it.new));
    let what = match change.action {
        EditionAction::Added => "added".to_owned(),
        EditionAction::Imported => "imported".to_owned(),
        EditionAction::Edited => format!("changed {}", fields.collect::<Vec<_>>().join(", ")),
        EditionAction::Removed => "removed".to_owned(),
        EditionAction::Restored => "restored".to_owned(),
    };
    let source = change
        .source
        .as_ref()
        .map(|file| format!(" from {file}"))
        .unwrap_or_default();
    [
        change.at.to_string(),
        change.by.clone(),
        change.edition.clone(),
        what + &source,
    ]
}
