//! `framelab targets add`

use std::path::PathBuf;

use framelab_flows::targets::detect_game;
use framelab_flows::{Engine, default_cache};
use framelab_report::{count, printable};
use framelab_targets::{Added, DEFAULT_FILE, Edit, NewTarget};

use crate::exit::{Exit, Failure, Finish};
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
    /// A ScummVM build to ask for that id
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
    let detect = |path| {
        detect_game(
            &Engine::new(Some(path), None),
            &args.dir,
            &default_cache(&std::env::temp_dir()),
        )
    };
    let new = NewTarget {
        game_id: args
            .engine
            .map(detect)
            .transpose()?
            .flatten()
            .or(args.game_id),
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
    let added = framelab_targets::add(&file, &new).map_err(Failure::diagnostic)?;
    if args.json {
        output::json(&added)?;
    } else {
        for line in describe(&added, &file.to_string_lossy()) {
            output::line(printable(&line))?;
        }
    }
    Ok(Exit::Quiet)
}

fn describe(
    Added {
        target,
        edit,
        found,
    }: &Added,
    file: &str,
) -> Vec<String> {
    let mut lines = vec![match edit {
        Edit::Added if found.movies.is_empty() => {
            format!("Added {target:?} to {file}, to be played from its beginning.")
        }
        Edit::Added => format!(
            "Added {target:?} to {file}, with {}.",
            count(found.movies.len(), "movie")
        ),
        Edit::EditionSet => return vec![format!("Set the edition of {target:?} in {file}.")],
        Edit::Unchanged => {
            return vec![format!("That folder is already in {file}, as {target:?}.")];
        }
    }];
    lines.extend(
        found.left_out.iter().map(|movie| {
            format!("Left out {movie:?}: a shared cast, or a name that is not UTF-8.")
        }),
    );
    lines.extend(found.other_games.iter().map(|game| {
        format!("Left out {game:?}: it has a marker file, so add it as a game of its own.")
    }));
    if !found.has_marker && found.game_id.is_none() {
        lines.push("If ScummVM does not know this game, put an empty marker file such as D4-win or D3-mac in its folder.".to_owned());
    }
    lines.push("Next: framelab run --engine PATH".to_owned());
    lines
}
