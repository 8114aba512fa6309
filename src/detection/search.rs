//! `framelab detect search`

use framelab_detection::name;
use framelab_history::catalogue::Edition;
use framelab_report::{columns, count};

use super::options::Filter;
use crate::exit::{Exit, Finish};
use crate::lab::location::LabDir;
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    /// The most editions to list
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: u32,
    #[command(flatten)]
    lab: LabDir,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Finish {
    let found = args
        .lab
        .open()?
        .editions()
        .search_catalogue(&args.filter.into(), 0, args.limit)?;
    if args.json {
        output::json(&found)?;
        return Ok(Exit::Quiet);
    }
    let row = |Edition { edition, entry, .. }: &Edition| {
        let files: Vec<_> = entry
            .files
            .iter()
            .map(|file| name::display(&file.name))
            .collect();
        [edition.clone(), entry.describe(), files.join(", ")]
    };
    if !found.editions.is_empty() {
        output::text(&columns(
            ["EDITION", "GAME", "FILES"],
            found.editions.iter().map(row),
        ))?;
    }
    let more = match found.total > args.limit {
        true => format!("; the first {} are shown (see --limit)", args.limit),
        false => String::new(),
    };
    output::line(count(found.total, "edition") + &more)?;
    Ok(Exit::Quiet)
}
