//! `framelab init`

use std::path::PathBuf;

use framelab_flows::targets::initialised_lines;
use framelab_report::printable;
use framelab_targets::{Options, init};

use crate::exit::{Exit, Failure, Finish};
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The top of ScummVM's source
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// A list of games to include; may be repeated [default: the targets.json there, or in $TARGETS_BASEDIR]
    #[arg(long, value_name = "FILE")]
    include: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Finish {
    let done = init(&args.dir, &args.include, &Options::from_env()).map_err(Failure::diagnostic)?;
    output::result(args.json, &done, |done| {
        let lines = initialised_lines(done);
        lines.iter().map(|line| printable(line) + "\n").collect()
    })?;
    Ok(Exit::Quiet)
}
