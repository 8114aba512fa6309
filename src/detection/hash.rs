//! `framelab detect hash`

use std::path::PathBuf;

use framelab_detection::folder::Folder;
use framelab_detection::{DIRECTOR_BYTES, Hash, Prefix};
use serde::Serialize;

use crate::exit::{Exit, Failure, Finish};
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The file. A Mac file X may be stored as X.bin, X.rsrc or ._X
    file: PathBuf,
    /// f or t: head or tail of the file as stored; d or dt: of the data fork; r or rt: of the resources
    #[arg(long, value_name = "P", default_value = "f")]
    prefix: Prefix,
    /// How many bytes to hash; 0 is all
    #[arg(long, value_name = "N", default_value_t = DIRECTOR_BYTES)]
    bytes: u64,
    /// Also read the whole file, for its SHA-256
    #[arg(long)]
    sha256: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Hashed {
    #[serde(flatten)]
    hash: Hash,
    #[serde(skip_serializing_if = "Option::is_none")]
    sha256: Option<String>,
}

pub fn run(args: Args) -> Finish {
    let (folder, path) = Folder::around(&args.file).map_err(Failure::input)?;
    let hash = folder
        .hash(&path, args.prefix, args.bytes)
        .map_err(Failure::input)?;
    let sha256 = match args.sha256 {
        true => folder.sha256(&path).map_err(Failure::input)?,
        false => None,
    };
    if args.json {
        output::json(&Hashed { hash, sha256 })?;
    } else {
        let sum = sha256
            .map(|sum| format!(" sha256:{sum}"))
            .unwrap_or_default();
        output::line(format!("{}:{} {}{sum}", args.prefix, hash.md5, hash.size))?;
    }
    Ok(Exit::Quiet)
}
