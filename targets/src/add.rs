//! Registering a game in a `framelab.toml`, whose other bytes stay as they are.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::cases::Selector;
use crate::discover::{Discovery, discover};
use crate::file::{DEFAULT_FILE, UPSTREAM_FILE, is_json};
use crate::mistake::{Mistake, MistakeKind};
use crate::resolve::SOURCE_CHECKS;
use crate::source::read_small;
use crate::{Declared, Options, TargetFile};

/// A game that is further from the target file than this gets an absolute path.
const MAX_STEPS_UP: usize = 3;

pub(crate) const MOVIE_PLAY: &str = r#"play = { duration = "20s", monkey = 1 }"#;
const GAME_PLAY: &str = r#"play = { duration = "2m", monkey = 1 }"#;

/// ScummVM's own tests end by themselves, so they need no limit on frames.
pub(crate) const LINGO_KEYS: [&str; 3] = [
    r#"cases = ["*.lingo"]"#,
    r#"game_id = "directortest""#,
    r#"debugflags = ["fast"]"#,
];

/// A game to register.
#[derive(Debug, Clone, Default)]
pub struct NewTarget {
    pub folder: PathBuf,
    /// Without one, the folder's name.
    pub name: Option<String>,
    /// The catalogue entry that its data should match.
    pub edition: Option<String>,
    /// ScummVM's id for a game of any engine, which is then played from its beginning.
    pub game_id: Option<String>,
    /// Whether to leave `play` out, so that only each movie's first frames are seen.
    pub without_play: bool,
    /// Whether to pass over any Director movies, as for another engine's game that ships a few.
    pub without_movies: bool,
}

/// What registering a game did to the target file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    Added,
    /// The folder was a target already, and now has its edition.
    EditionSet,
    /// The folder was a target already.
    Unchanged,
}

/// A registered game.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Added {
    pub target: String,
    pub edit: Edit,
    #[serde(flatten)]
    pub found: Discovery,
}

/// Finds a folder's movies and appends a target for them, making the file if there is none.
/// Adding a folder again is harmless. The file is replaced in one step, or not at all.
pub fn add(file: &Path, new: &NewTarget) -> Result<Added, Mistake> {
    let refuse =
        |message: String| Mistake::new(MistakeKind::Invalid, &file.to_string_lossy(), message);
    let failed = |error: io::Error| refuse(format!("cannot change the target file: {error}"));
    let mut found = discover(&new.folder)
        .map_err(|error| refuse(error.with_cause()).mend("name the game's folder"))?;
    found.game_id = new.game_id.clone().or(found.game_id);
    if new.without_movies {
        found.movies.clear();
    }
    let real = file
        .canonicalize()
        .or_else(|_| std::path::absolute(file))
        .map_err(failed)?;
    // The folder is locked, since the file is replaced. Not every system can do that.
    let _lock = real
        .parent()
        .and_then(|folder| File::open(folder).ok())
        .filter(|it| it.lock().is_ok());
    let bytes = match read_small(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => first_lines(&real).into_bytes(),
        read => read.map_err(failed)?,
    };
    let options = Options::from_env();
    let before = TargetFile::parse(file, &bytes, &options)?;
    if is_json(file, &before.source().text) {
        return Err(refuse("a targets.json is only ever read".to_owned())
            .mend("add the game to a framelab.toml"));
    }
    let mut text = String::from_utf8(bytes)
        .map_err(|_| refuse("it is UTF-16".to_owned()).mend("save it as UTF-8"))?;
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };

    let (target, edit) = match same_game(&before, new) {
        Some(old) => (
            old.name.clone(),
            set_edition(&before, old, new, &mut text, newline)?,
        ),
        None if found.is_lingo() && !found.has_marker => {
            let mistake = refuse(format!(
                "ScummVM would not know {:?} for a folder of Lingo tests",
                new.folder
            ));
            return Err(mistake.mend("put an empty file named lingotests in it"));
        }
        None if found.movies.is_empty()
            && !found.is_lingo()
            && (found.game_id.is_none() || new.without_play) =>
        {
            return Err(
                refuse(format!("there is no Director movie in {:?}", new.folder))
                    .mend(without_movies(&found)),
            );
        }
        None => {
            let name = name_of(new).ok_or_else(|| {
                refuse("the target needs a name".to_owned()).mend("give one with --name")
            })?;
            if before.targets.iter().any(|it| it.name == name) {
                return Err(refuse(format!("another game is already named {name:?}"))
                    .mend("choose a name with --name"));
            }
            let path = path_from(&before.source().folder, &new.folder).map_err(failed)?;
            let gap = if text.trim_start_matches('\u{feff}').is_empty() {
                0
            } else {
                2 - usize::from(text.ends_with('\n'))
            };
            text += &newline.repeat(gap);
            text += &(table(&name, &path, new, &found, before.plays_by_default).join(newline)
                + newline);
            (name, Edit::Added)
        }
    };
    if edit != Edit::Unchanged {
        TargetFile::parse(file, text.as_bytes(), &options)
            .map_err(|it| it.mend("the file was left alone; it can be added to if every target starts with [[target]]"))?;
        replace(&real, &text).map_err(failed)?;
    }
    Ok(Added {
        target,
        edit,
        found,
    })
}

/// A new `framelab.toml` would hide a `targets.json` beside it.
fn first_lines(file: &Path) -> String {
    match file.ends_with(DEFAULT_FILE) && file.with_file_name(UPSTREAM_FILE).exists() {
        true => format!("include = [{}]\n", quoted(UPSTREAM_FILE)),
        false => String::new(),
    }
}

/// Under a name of its own, a folder can be a target twice.
fn same_game<'a>(file: &'a TargetFile, new: &NewTarget) -> Option<&'a Declared> {
    let folder = new.folder.canonicalize().ok()?;
    file.targets.iter().find(|old| {
        new.name.as_ref().is_none_or(|name| *name == old.name)
            && old
                .folder
                .as_ref()
                .is_some_and(|it| it.canonicalize().is_ok_and(|it| it == folder))
    })
}

fn set_edition(
    file: &TargetFile,
    old: &Declared,
    new: &NewTarget,
    text: &mut String,
    newline: &str,
) -> Result<Edit, Mistake> {
    match (&old.target.edition, &new.edition, &old.path.span) {
        (None, Some(_), span) if old.file != file.source().start => {
            let mistake = old.mistake(
                &file.sources,
                span,
                "this folder is registered here".to_owned(),
            );
            Err(mistake.mend("give this file as --targets"))
        }
        (Some(was), Some(edition), span) if was != edition => {
            let mistake = file.sources.mistake(
                span.clone(),
                format!("this folder is registered as the edition {was:?}"),
            );
            Err(mistake.mend(format!(
                "change `edition` to {edition:?}, or add the folder under another name"
            )))
        }
        (None, Some(edition), Some(span)) => {
            let after_path = span.end - old.file + (text.len() - file.source().text.len());
            let line_end = text[after_path..]
                .find(['\r', '\n'])
                .map_or(text.len(), |at| after_path + at);
            text.insert_str(line_end, &format!("{newline}edition = {}", quoted(edition)));
            Ok(Edit::EditionSet)
        }
        _ => Ok(Edit::Unchanged),
    }
}

fn without_movies(found: &Discovery) -> String {
    match found.other_games.first() {
        Some(game) => format!("it holds games of their own, such as {game:?}: add each of them"),
        None => r#"for another of ScummVM's engines, give --engine or --game-id; for any other, write a [[target]] with driver = "command""#.to_owned(),
    }
}

fn name_of(new: &NewTarget) -> Option<String> {
    let real = new.folder.canonicalize().ok()?;
    let of_folder = || {
        Some(
            new.folder
                .file_name()
                .or(real.file_name())?
                .to_str()?
                .to_owned(),
        )
    };
    new.name
        .clone()
        .or_else(of_folder)
        .filter(|name| !name.is_empty())
}

fn table(
    name: &str,
    path: &str,
    new: &NewTarget,
    found: &Discovery,
    plays_by_default: bool,
) -> Vec<String> {
    let setting = |key: &str, value: &str| format!("{key} = {}", quoted(value));
    let mut lines = vec![
        "[[target]]".to_owned(),
        setting("name", name),
        setting("driver", "scummvm"),
        setting("path", path),
    ];
    lines.extend(
        new.edition
            .iter()
            .map(|edition| setting("edition", edition)),
    );
    if found.is_lingo() {
        lines.extend(LINGO_KEYS.map(str::to_owned));
        lines.extend(plays_by_default.then(|| "play = false".to_owned()));
        return lines;
    }
    lines.extend(found.game_id.iter().map(|id| setting("game_id", id)));
    if let Some(id) = found.game_id.as_ref().filter(|_| found.movies.is_empty()) {
        lines.extend([
            format!("cases = [{}]", quoted(&Selector::escape(id))),
            GAME_PLAY.to_owned(),
        ]);
        return lines;
    }
    // What a movie's source is expected to show, it shows with no input.
    let has_checks = |movie: &String| {
        SOURCE_CHECKS
            .iter()
            .any(|it| new.folder.join(movie).join(it).exists())
    };
    match (
        !new.without_play && !found.movies.iter().any(has_checks),
        plays_by_default,
    ) {
        (true, false) => lines.push(MOVIE_PLAY.to_owned()),
        (false, true) => lines.push("play = false".to_owned()),
        _ => {}
    }
    lines.push("cases = [".to_owned());
    lines.extend(
        found
            .movies
            .iter()
            .map(|movie| format!("    {},", quoted(&Selector::escape(movie)))),
    );
    lines.push("]".to_owned());
    lines
}

pub(crate) fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// The way from the target file's folder to a game. Links on the way down are kept.
pub(crate) fn path_from(base: &Path, game: &Path) -> io::Result<String> {
    let as_given = std::path::absolute(game)?;
    let (real_base, real_game) = (base.canonicalize()?, game.canonicalize()?);
    let inside = as_given
        .strip_prefix(base)
        .ok()
        .filter(|path| path.iter().all(|part| part != ".."));
    let mut above = real_base
        .ancestors()
        .take(MAX_STEPS_UP + 1)
        .filter(|it| it.parent().is_some())
        .enumerate();
    let nearby = || {
        above.find_map(|(steps, it)| {
            Some(Path::new(&"../".repeat(steps)).join(real_game.strip_prefix(it).ok()?))
        })
    };
    let path: PathBuf = inside
        .map(Path::to_owned)
        .or_else(nearby)
        .unwrap_or(real_game.clone())
        .components()
        .collect();
    match path.to_str() {
        Some("") => Ok(".".to_owned()),
        Some(text) => Ok(text.replace(std::path::MAIN_SEPARATOR, "/")),
        None => Err(io::Error::other(format!("the path {path:?} is not UTF-8"))),
    }
}

fn replace(file: &Path, text: &str) -> io::Result<()> {
    // Opening it first makes a new file with the usual permissions, and respects a read-only one.
    let permissions = File::options()
        .append(true)
        .create(true)
        .open(file)?
        .metadata()?
        .permissions();
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    fs::set_permissions(draft.path(), permissions)?;
    draft.persist(file)?;
    Ok(())
}
