//! `framelab targets list`

use framelab_flows::targets::{Listing, list};
use framelab_report::count;

use super::selection::FileArgs;
use crate::exit::{Exit, Finish};
use crate::lab::location::LabDir;
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    file: FileArgs,
    #[command(flatten)]
    lab: LabDir,
    /// List each case
    #[arg(long)]
    cases: bool,
    /// Read all the data, and show the digest of each folder
    #[arg(long)]
    digests: bool,
    /// Print JSON, with the cases
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Finish {
    let listing = list(&args.file.into(), &args.lab.dir, args.digests)?;
    let table = if args.cases {
        Listing::case_table
    } else {
        Listing::target_table
    };
    output::result(args.json, &listing, table)?;
    listing.warnings.iter().for_each(output::warning);
    if listing.problems > 0 {
        let problems = count(listing.problems, "problem");
        output::warning(format!("`framelab targets check` finds {problems}"));
    }
    Ok(Exit::Quiet)
}
