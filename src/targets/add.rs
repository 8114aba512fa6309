//! `framelab targets add`

use std::path::PathBuf;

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
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Finish {
    let new = NewTarget {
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
