//! `framelab detect export`

use framelab_detection::formats::Format;
use framelab_flows::catalogue::cpp_warnings;

use super::options::Filter;
use crate::exit::{Exit, Finish};
use crate::lab::location::LabDir;
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    /// What to write
    #[arg(long, value_enum, default_value = "cpp")]
    format: Written,
    #[command(flatten)]
    lab: LabDir,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Written {
    /// Title lines and entries for an engine's table
    Cpp,
    /// Everything that is known of each entry
    Json,
    /// As ScummVM's dump
    Dat,
}

pub fn run(args: Args) -> Finish {
    let (_, entries) = args.lab.open()?.editions().catalogue(&args.filter.into())?;
    let format = match args.format {
        Written::Cpp => Format::Cpp,
        Written::Json => Format::Json,
        Written::Dat => Format::Dat,
    };
    output::text(&format.write(&entries))?;
    if format == Format::Cpp {
        cpp_warnings(&entries).into_iter().for_each(output::warning);
    }
    Ok(Exit::Quiet)
}
