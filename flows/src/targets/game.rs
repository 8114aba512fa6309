//! Registering a game, with the engine's help.

use std::collections::BTreeSet;
use std::path::Path;

use framelab_report::count;
use framelab_targets::{Added, Edit, Initialised, NewTarget, Options, TargetFile, discover};
use framelab_worker::EngineData;

use crate::engine::BUILTIN;
use crate::{Engine, Error, Refusal, Result, detect};

const DIRECTOR: &str = "director";

/// Adds a game to a target file. Unless it has a `game_id`, `engine` is asked what it is, or else
/// the engine that the file names, if that is built.
pub fn add(file: &Path, mut new: NewTarget, engine: Option<Engine>, cache: &Path) -> Result<Added> {
    let of_file = || {
        let path = TargetFile::read(file, &Options::from_env()).ok()?.engine;
        let path = path.filter(|it| it.exists() && it != Path::new(BUILTIN))?;
        Some(Engine::new(Some(path), None))
    };
    if let Some(engine) = engine.or_else(of_file).filter(|_| new.game_id.is_none()) {
        new.game_id = detect_game(&engine, &new.folder, cache)?;
        new.without_movies = new.game_id.is_some();
    }
    Ok(framelab_targets::add(file, &new)?)
}

/// ScummVM's id for the one game in a folder. None for a folder of Director movies or Lingo tests,
/// which needs none.
pub fn detect_game(engine: &Engine, folder: &Path, cache: &Path) -> Result<Option<String>> {
    let found = discover(folder).map_err(Error::input)?;
    let detected = detect::games_in(folder, &engine.resolve(cache)?.program())?;
    let has_cases = !found.movies.is_empty() || found.is_lingo();
    let games = detected.ids().filter_map(|id| id.split_once(':'));
    let games = games.filter(|(engine, _)| !has_cases || *engine != DIRECTOR);
    let ids: BTreeSet<&str> = games.map(|(_, id)| id).collect();
    let found = match Vec::from_iter(ids)[..] {
        [id] => return Ok(Some(id.to_owned())),
        [] if has_cases => return Ok(None),
        [] => "no game".to_owned(),
        ref several => several.join(" and "),
    };
    Err(Refusal::NotOneGame {
        folder: folder.to_owned(),
        found,
    }
    .into())
}

/// What was added, and what to do next.
pub fn added_lines(added: &Added, file: &Path) -> Vec<String> {
    let Added {
        target,
        edit,
        found,
    } = added;
    let file = file.display();
    let mut lines = vec![match edit {
        Edit::Added if found.is_lingo() => {
            let tests = count(found.scripts.len(), "Lingo test");
            format!("Added {target:?} to {file}, with {tests}.")
        }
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

/// What `init` wrote, and what to do next.
pub fn initialised_lines(done: &Initialised) -> Vec<String> {
    let games = match &done.included[..] {
        [] => {
            "no games: add one with `framelab targets add DIR`, or a list with `include`".to_owned()
        }
        lists => format!("the games of {}", lists.join(" and ")),
    };
    let mut lines = vec![format!(
        "Wrote {}, with the Lingo tests and {games}.",
        done.file.display()
    )];
    let missing = EngineData::find(&done.engine).missing();
    if !missing.is_empty() {
        lines.push(format!(
            "The tree lacks {}, so text will be drawn wrongly.",
            missing.join(" and ")
        ));
    }
    lines.push(match done.engine.exists() {
        true => "Next: framelab run".to_owned(),
        false => "Next: ./configure && make && framelab run".to_owned(),
    });
    lines
}
