//! `framelab detect lint`

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use framelab_detection::DIRECTOR;
use framelab_detection::lint::Rule;
use framelab_flows::catalogue::{Entries, Lint, listing_in_commit};

use super::options::listing;
use crate::exit::{Exit, Finish};
use crate::lab::location::LabDir;
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A source tree, table, dump or export [default: the catalogue]
    file: Option<PathBuf>,
    /// Report only the defects that this earlier copy did not have
    #[arg(long, value_name = "FILE")]
    base: Option<PathBuf>,
    /// Report only the defects that the file did not have in this git commit
    #[arg(
        long,
        value_name = "COMMIT",
        requires = "file",
        conflicts_with = "base"
    )]
    since: Option<String>,
    /// The engine whose entries are checked, or `all`
    #[arg(long, value_name = "ID", default_value = DIRECTOR)]
    engine_id: String,
    /// Leave out a rule
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = PossibleValuesParser::new(Rule::ALL.map(Rule::code)))]
    allow: Vec<String>,
    #[command(flatten)]
    lab: LabDir,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Finish {
    let entries = match &args.file {
        Some(file) => listing(file)?.into(),
        None => Entries::of_lab(&args.lab.open()?)?,
    };
    let lint = Lint::new(&entries, &args.engine_id)?;
    let base = match (&args.base, args.file.as_deref().zip(args.since.as_deref())) {
        (Some(base), _) => Some(listing(base)?),
        (_, Some((file, commit))) => Some(listing_in_commit(file, commit)?),
        _ => None,
    };
    let linted = lint.run(base.as_ref(), &args.allow);
    let file = args.file.unwrap_or_default();
    output::result(args.json, &linted, |it| it.text(&file))?;
    Ok(Exit::News.unless(linted.is_clean()))
}
