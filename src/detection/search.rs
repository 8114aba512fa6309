//! `framelab detect search`

use framelab_flows::catalogue::search_text;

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
    output::result(args.json, &found, |it| search_text(&it.editions, it.total))?;
    Ok(Exit::Quiet)
}
