//! `framelab targets add`

use std::path::PathBuf;

use framelab_flows::targets::{add, added_lines};
use framelab_flows::{Engine, default_cache};
use framelab_report::printable;
use framelab_targets::{DEFAULT_FILE, NewTarget};

use crate::exit::{Exit, Finish};
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The game's folder
    dir: PathBuf,
    /// The file to add it to, which is made if there is none
    #[arg(long, value_name = "FILE", default_value = DEFAULT_FILE)]
    targets: PathBuf,
    /// The target's name [default: the folder's]
    #[arg(long)]
    name: Option<String>,
    /// The catalogue entry that its data should match
    #[arg(long)]
    edition: Option<String>,
    /// ScummVM's id for a game that is not made of Director movies, such as sky
    #[arg(long, value_name = "ID")]
    game_id: Option<String>,
    /// A ScummVM build to ask for that id [default: the target file's `engine`]
    #[arg(long, value_name = "PATH", conflicts_with = "game_id")]
    engine: Option<PathBuf>,
    /// Give its movies no playthrough, so that only their first frames are seen
    #[arg(long)]
    no_play: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Finish {
    let new = NewTarget {
        game_id: args.game_id,
        without_movies: false,
        without_play: args.no_play,
        folder: args.dir,
        name: args.name,
        edition: args.edition,
    };
    let file = if args.targets.is_dir() {
        args.targets.join(DEFAULT_FILE)
    } else {
        args.targets
    };
    let engine = args.engine.map(|path| Engine::new(Some(path), None));
    let added = add(&file, new, engine, &default_cache(&std::env::temp_dir()))?;
    if args.json {
        output::json(&added)?;
    } else {
        for line in added_lines(&added, &file) {
            output::line(printable(&line))?;
        }
    }
    Ok(Exit::Quiet)
}
