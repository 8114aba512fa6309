//! `framelab targets check`

use framelab_flows::targets::{Findings, Selection, check};

use super::selection::FileArgs;
use crate::exit::{Exit, Failure, Finish};
use crate::lab::location::LabDir;
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    file: FileArgs,
    #[command(flatten)]
    lab: LabDir,
    /// Print JSON, with every problem
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Finish {
    let selection = Selection::from(args.file);
    let findings = match selection.read() {
        Ok(file) => check(file, &selection.targets, &args.lab.dir)?,
        Err(mistake) if args.json => Findings::unreadable(mistake),
        Err(mistake) => return Err(Failure::diagnostic(mistake)),
    };
    output::result(args.json, &findings, Findings::text)?;
    Ok(Exit::BadInput.unless(findings.ok))
}
