//! Finding the Director movies in a folder, by their content: old names say nothing.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use framelab_detection::name;

use crate::cases::{Contents, is_marker};
use crate::data::walk::{self, SnapshotError};

/// Movies that only share their cast with the others.
const SHARED_CASTS: [&str; 3] = ["shared cast", "shared", "shardcst"];

const MACBINARY_HEADER: usize = 128;

/// The Finder types of movies that keep their scores in their resource forks.
const OLD_MOVIE_TYPES: [&[u8]; 2] = [b"VWMD", b"VWSC"];

/// The marker file of a folder of Lingo tests.
const LINGO_MARKER: &str = "lingotests";

/// A resource fork ends with its map, which is never longer than this.
const RESOURCE_MAP_BYTES: u64 = 128 << 10;

/// What a folder holds.
#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize)]
pub struct Discovery {
    /// Movies and movie source folders, by stored name, in order.
    pub movies: Vec<String>,
    /// Shared casts, and movies whose names are not UTF-8.
    pub left_out: Vec<String>,
    /// Folders inside it that have a marker file, and so are games of their own.
    pub other_games: Vec<String>,
    /// The only game in its `scummvm.conf`.
    pub game_id: Option<String>,
    /// Whether it has a marker file such as `D4-win`, or gets one when it is compiled.
    pub has_marker: bool,
    /// The `*.lingo` files at its top, where it has no movie.
    pub scripts: Vec<String>,
}

impl Discovery {
    /// Whether it is a folder of Lingo tests.
    pub fn is_lingo(&self) -> bool {
        !self.scripts.is_empty()
    }
}

/// Looks at the start of every file under a folder.
pub fn discover(folder: &Path) -> Result<Discovery, SnapshotError> {
    let listing = walk::list(folder)?;
    let contents = Contents::of(listing.files.iter().map(|(path, _)| &**path));
    let markers = contents.entries().filter_map(|path| path.rsplit_once('/'));
    let other_games: BTreeSet<_> = markers
        .filter(|(_, file)| is_marker(file))
        .map(|(game, _)| game)
        .collect();
    let is_elsewhere = |path: &str| {
        path.match_indices('/')
            .any(|(at, _)| other_games.contains(&path[..at]))
    };

    let (mut movies, mut left_out) = (BTreeSet::new(), BTreeSet::new());
    for (path, _) in &listing.files {
        let entry = path
            .iter()
            .map(|part| part.to_string_lossy())
            .collect::<Vec<_>>()
            .join("/");
        if is_elsewhere(&entry) || !contents.has(&entry) {
            continue;
        }
        let file = folder.join(path);
        let Some(movie) = movie_in(&file, &entry).map_err(SnapshotError::unreadable(&file))? else {
            continue;
        };
        match contents.is_garbled(&entry) || is_shared_cast(&movie) {
            true => left_out.insert(movie),
            false => movies.insert(movie),
        };
    }
    let sources: Vec<_> = contents
        .entries()
        .filter(|it| contents.is_source(it) && !is_elsewhere(it))
        .collect();
    movies.extend(sources.iter().map(|&source| source.to_owned()));
    let games = configured_games(folder);
    let is_script = |it: &&str| it.ends_with(".lingo") && !it.contains('/') && !it.starts_with('.');
    let scripts = contents
        .entries()
        .filter(is_script)
        .filter(|_| movies.is_empty());
    let scripts: Vec<_> = scripts.map(str::to_owned).collect();
    let has_marker = match scripts.is_empty() {
        true => !sources.is_empty() || contents.entries().any(is_marker),
        false => contents.has(LINGO_MARKER),
    };
    Ok(Discovery {
        scripts,
        movies: movies.into_iter().collect(),
        left_out: left_out.into_iter().collect(),
        other_games: other_games.iter().map(|&game| game.to_owned()).collect(),
        game_id: games
            .filter(|games| games.len() == 1)
            .and_then(|mut games| games.pop()),
        has_marker,
    })
}

/// The games in a folder's `scummvm.conf`, if it has one.
pub(crate) fn configured_games(folder: &Path) -> Option<Vec<String>> {
    let file = Some(folder.join("scummvm.conf")).filter(|file| file.is_file())?;
    let bytes = crate::source::read_small(&file).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let sections = lines.filter_map(|line| line.strip_prefix('[')?.strip_suffix(']'));
    let games = sections.filter(|section| !matches!(*section, "scummvm" | "keymapper" | "cloud"));
    Some(games.map(str::to_owned).collect())
}

/// The movie that a file is, or is the resource fork of.
fn movie_in(path: &Path, entry: &str) -> io::Result<Option<String>> {
    let mut file = File::open(path)?;
    if let Some(owner) = owner_of_fork(entry) {
        let length = file.metadata()?.len();
        return Ok(is_movie_fork(&mut file, length, &owner)?.then_some(owner));
    }
    let mut head = Vec::new();
    (&file)
        .take(MACBINARY_HEADER as u64 + 12)
        .read_to_end(&mut head)?;
    let is_wrapped = match head.split_at_checked(MACBINARY_HEADER) {
        Some((header @ [0, 1..=63, ..], data)) => {
            OLD_MOVIE_TYPES.contains(&&header[65..69])
                || is_container(data)
                // Director 2's movies have other types, or none after a copy.
                || match end_of_fork(header).filter(|&end| end <= file.metadata().map_or(0, |it| it.len())) {
                    Some(end) => is_movie_fork(&mut file, end, entry)?,
                    None => false,
                }
        }
        _ => false,
    };
    Ok((is_wrapped || is_container(&head)).then(|| entry.to_owned()))
}

/// Where the resource fork of a MacBinary file ends, if it has one.
fn end_of_fork(header: &[u8]) -> Option<u64> {
    let length = |at: usize| {
        Some(u64::from(u32::from_be_bytes(
            *header.get(at..)?.first_chunk()?,
        )))
    };
    let (data, fork, block) = (length(83)?, length(87)?, MACBINARY_HEADER as u64);
    (fork > 0).then(|| block + data.next_multiple_of(block) + fork)
}

/// Looks at the map of the resource fork that ends at `end`.
fn is_movie_fork(file: &mut File, end: u64, name: &str) -> io::Result<bool> {
    let start = file.seek(SeekFrom::Start(end.saturating_sub(RESOURCE_MAP_BYTES)))?;
    let mut map = Vec::new();
    file.take(end - start).read_to_end(&mut map)?;
    let has = |tag: &[u8; 4]| map.array_windows().any(|window| window == tag);
    // A projector can hold a score too, beside its code.
    Ok(has(b"VWCF") && (has(b"VWSC") || is_shared_cast(name)) && !has(b"CODE"))
}

fn is_container(head: &[u8]) -> bool {
    matches!(
        (head.get(..4), head.get(8..12)),
        (Some(b"RIFX"), Some(b"MV93" | b"FGDM"))
            | (Some(b"XFIR"), Some(b"39VM" | b"MDGF"))
            | (Some(b"RIFF"), Some(b"RMMP"))
    )
}

/// `NAME` for `NAME.rsrc` and for `._NAME`.
fn owner_of_fork(entry: &str) -> Option<String> {
    let (folder, file) = entry.split_at(entry.rfind('/').map_or(0, |at| at + 1));
    let owner = file.strip_suffix(".rsrc").or(file.strip_prefix("._"))?;
    Some(folder.trim_start_matches("__MACOSX/").to_owned() + owner)
}

fn is_shared_cast(movie: &str) -> bool {
    let file = name::decode(movie.rsplit('/').next().unwrap_or(movie)).to_lowercase();
    SHARED_CASTS.contains(&file.split('.').next().unwrap_or(&file))
}
