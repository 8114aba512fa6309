//! `framelab movie build`

use std::path::PathBuf;

use framelab_flows::movie;

use crate::exit::{Exit, Finish};
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder that holds movie.toml
    #[arg(value_name = "DIR")]
    source: PathBuf,
    /// Where the movie and the files that go with it are written [default: DIR/build]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// Prints the path of the movie.
pub fn run(args: Args) -> Finish {
    let out = args.out.unwrap_or_else(|| args.source.join("build"));
    output::line(movie::build(&args.source, &out)?.display().to_string())?;
    Ok(Exit::Quiet)
}
