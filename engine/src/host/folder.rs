//! The folder that a movie can see: its own, and what is under it.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::format::forks::{self, Forks};
use crate::format::projector;
use crate::limits;
use crate::movie::Platform;
use crate::playback::{File, OpenError};

const SEPARATORS: [char; 3] = ['\\', ':', '/'];
/// What is added to the name of a Mac file for one that holds its forks, in the order of ScummVM.
const CONTAINERS: [&str; 2] = [".rsrc", ".bin"];

#[derive(Debug)]
pub struct Folder {
    root: PathBuf,
    /// The movies and casts inside the projector that the play began with.
    packed: Vec<File>,
}

impl Folder {
    /// Reads the first movie, whose folder becomes the root. Of a projector, that is its first.
    pub fn open(movie: &Path) -> Result<(Self, File), OpenError> {
        let unreadable = |error| OpenError::Unreadable(movie.display().to_string(), error);
        let root = movie
            .parent()
            .filter(|parent| !parent.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        let mut folder = Self {
            root: root.into(),
            packed: Vec::new(),
        };
        let stored = Path::new(movie.file_name().unwrap_or_default());
        let file = folder
            .read(Path::new(""), stored, shown_name(movie))
            .map_err(unreadable)?;
        let contents = projector::contents(file.forks())
            .map_err(|error| OpenError::Format(file.name.clone(), error))?;
        let platform = if file.bytes.starts_with(b"MZ") {
            Platform::Windows
        } else {
            Platform::Mac
        };
        let name = |path: &[u8]| match parts(&platform.decode(path), &SEPARATORS[..2]).pop() {
            Some(name) => name.to_owned(),
            None => file.name.clone(),
        };
        let inside = |it: &projector::Packed| {
            Some(File {
                name: name(&it.path),
                start: it.start?,
                ..file.clone()
            })
        };
        folder.packed = contents.iter().filter_map(inside).collect();
        let first = match contents.first() {
            None => file,
            Some(first) if let Some(inside) = inside(first) => inside,
            Some(first) => {
                let found = folder
                    .find(Path::new(""), &platform.decode(&first.path), &[])
                    .map_err(unreadable)?;
                found.ok_or_else(|| OpenError::Missing(name(&first.path)))?
            }
        };
        Ok((folder, first))
    }

    /// Both forks, from whichever file beside it holds them.
    fn read(&self, folder: &Path, stored: &Path, name: String) -> io::Result<File> {
        let own = stored.file_name().unwrap_or_default().to_string_lossy();
        let beside = CONTAINERS.map(|ending| format!("{own}{ending}"));
        let hidden = ["", "__MACOSX/"].map(|place| format!("{place}._{own}"));
        let zipped = self.root.join("__MACOSX").join(folder).join(&hidden[0]);
        let near = beside
            .iter()
            .chain(&hidden)
            .map(|it| self.root.join(folder).join(it));
        let sidecars: Vec<_> = near.chain([zipped]).filter(|it| it.is_file()).collect();
        let path = self.root.join(stored);
        let own = (path.exists() || sidecars.is_empty()).then_some(path);
        let (mut data, mut resources) = (Vec::new(), Vec::new());
        for (place, path) in own.iter().chain(&sidecars).enumerate() {
            let bytes = read(path)?;
            let (data_length, fork) = match forks::split(&bytes) {
                Ok(Forks { data, resources }) => (
                    data.len(),
                    (data.len() < bytes.len()).then(|| (data.to_vec(), resources.to_vec())),
                ),
                Err(error) if data.is_empty() => return Err(io::Error::other(error)),
                // A Mac leaves an AppleDouble file without a fork beside any file that it copies.
                Err(_) => continue,
            };
            let (its_data, its_resources) = fork.unwrap_or((bytes, Vec::new()));
            if data.is_empty() && data_length > 0 && (place == 0 || !its_resources.is_empty()) {
                data = its_data;
            }
            if resources.is_empty() {
                resources = its_resources;
            }
        }
        Ok(File {
            folder: folder.into(),
            name,
            bytes: data.into(),
            resources: resources.into(),
            start: 0,
        })
    }

    /// Movies hold paths from the machine that they were made on, so leading folders are dropped
    /// until the rest is found, beside the current movie or under the root.
    pub fn find(&self, folder: &Path, path: &str, endings: &[&str]) -> io::Result<Option<File>> {
        // A slash may be a separator, or part of a Mac file's name.
        for separators in [&SEPARATORS[..2], &SEPARATORS] {
            if let Some(file) = self.find_parts(folder, parts(path, separators), endings)? {
                return Ok(Some(file));
            }
            if !path.contains('/') {
                break;
            }
        }
        Ok(None)
    }

    fn find_parts(
        &self,
        folder: &Path,
        mut parts: Vec<&str>,
        endings: &[&str],
    ) -> io::Result<Option<File>> {
        let Some(name) = parts.pop() else {
            return Ok(None);
        };
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let others = endings
            .iter()
            .flat_map(|ending| [format!("{name}{ending}"), format!("{stem}{ending}")]);
        let names: Vec<_> = std::iter::once(name.to_owned()).chain(others).collect();
        let is_wanted = |file: &&File| {
            names
                .iter()
                .any(|name| name.to_lowercase() == file.name.to_lowercase())
        };
        if let Some(packed) = self.packed.iter().find(is_wanted) {
            return Ok(Some(packed.clone()));
        }
        for folder in self.folders(folder, &parts) {
            let entries = self.entries(&folder);
            for ending in [""].into_iter().chain(CONTAINERS) {
                let is_file = |path: &&PathBuf| self.root.join(path).is_file();
                let found = names
                    .iter()
                    .find_map(|name| named(&entries, &format!("{name}{ending}")).find(is_file));
                if let Some(found) = found {
                    let mut name = shown_name(found);
                    name.truncate(
                        name.floor_char_boundary(name.len().saturating_sub(ending.len())),
                    );
                    return self.read(&folder, found, name).map(Some);
                }
            }
        }
        Ok(None)
    }

    pub fn list(&self, folder: &Path, path: &str) -> Vec<String> {
        let parts = parts(path, &SEPARATORS);
        // Past the name of the disk, every part of the path must be there.
        let on_a_disk = parts.first().is_some_and(|disk| ["C", "HD"].contains(disk));
        let found = if on_a_disk {
            self.descend(Path::new(""), &parts[1..])
        } else {
            self.descend(folder, &parts)
        };
        found
            .map(|found| {
                self.entries(&found)
                    .into_iter()
                    .map(|(name, _)| name)
                    .collect()
            })
            .unwrap_or_default()
    }

    /// The folders that a path may mean, the most exact first.
    fn folders(&self, current: &Path, parts: &[&str]) -> impl Iterator<Item = PathBuf> {
        let tails = (0..=parts.len()).map(move |dropped| &parts[dropped..]);
        tails
            .flat_map(move |tail| [current, Path::new("")].map(|start| self.descend(start, tail)))
            .flatten()
    }

    /// Each step is chosen from a listing, so `..` and its like lead nowhere.
    fn descend(&self, start: &Path, parts: &[&str]) -> Option<PathBuf> {
        parts.iter().try_fold(start.to_owned(), |folder, part| {
            named(&self.entries(&folder), part)
                .find(|path| self.root.join(path).is_dir())
                .cloned()
        })
    }

    /// Names as Lingo sees them, with their paths from the root, in an order that no file system decides.
    fn entries(&self, folder: &Path) -> Vec<(String, PathBuf)> {
        let listing = fs::read_dir(self.root.join(folder))
            .into_iter()
            .flatten()
            .flatten();
        let paths = listing.map(|entry| folder.join(entry.file_name()));
        let mut entries: Vec<_> = paths.map(|path| (shown_name(&path), path)).collect();
        entries.sort_by_cached_key(|(name, path)| (name.to_uppercase(), path.clone()));
        entries
    }
}

/// The last parts of a path.
fn parts<'a>(path: &'a str, separators: &[char]) -> Vec<&'a str> {
    const DEEPEST: usize = 16;
    let mut parts: Vec<_> = path
        .rsplit(separators)
        .filter(|part| !part.is_empty())
        .take(DEEPEST)
        .collect();
    parts.reverse();
    parts
}

fn named<'a>(
    entries: &'a [(String, PathBuf)],
    name: &str,
) -> impl Iterator<Item = &'a PathBuf> + use<'a> {
    let name = name.to_lowercase();
    entries
        .iter()
        .filter(move |(own, _)| own.to_lowercase() == name)
        .map(|(_, path)| path)
}

/// Names that a file system cannot hold are stored in punycode, with U+0081 before each escaped character.
fn shown_name(path: &Path) -> String {
    let stored = path.file_name().unwrap_or_default().to_string_lossy();
    let Some(decoded) = stored.strip_prefix("xn--").and_then(idna::punycode::decode) else {
        return stored.into_owned();
    };
    let (mut characters, mut name) = (decoded.into_iter(), String::new());
    while let Some(character) = characters.next() {
        let escaped = if character == '\u{81}' {
            characters.next()
        } else {
            None
        };
        let code = escaped.and_then(|escaped| u32::from(escaped).checked_sub(0x80));
        name.push(code.and_then(char::from_u32).unwrap_or(character));
    }
    name
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    if metadata.len() > limits::FILE_BYTES {
        return Err(io::Error::other(format!(
            "it is larger than {} MB",
            limits::FILE_BYTES >> 20
        )));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    fs::File::open(path)?
        .take(limits::FILE_BYTES)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}
