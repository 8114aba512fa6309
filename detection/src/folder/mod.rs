//! A game's files as ScummVM's detector sees them, on disk, in a zip or a disc image, or in
//! excerpts that a browser sent.

mod disk;
mod error;
mod excerpts;
mod packed;

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::disk::MAX_FILES;
pub use self::error::FileError;
pub(crate) use self::error::{all, each, if_present};
pub use self::excerpts::{Excerpt, Excerpts, MAX_SENT_FILES, Need, WholeFileSum};
use crate::name::{match_key, split_last};

/// How many folders deep ScummVM looks for the files of a Director game.
pub(crate) const REACH: usize = 5;

/// A file as the file system has it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct StoredFile {
    /// From the game's folder, with `/` between components.
    pub path: String,
    /// In bytes.
    pub size: u64,
}

/// Where the bytes of the stored files come from. A file is known by its place in the list.
trait Source: Send + Sync {
    fn read(&self, file: usize, offset: u64, length: u64) -> Result<Vec<u8>, FileError>;
    fn sha256(&self, file: usize) -> Result<Option<String>, FileError>;
}

/// A run of bytes that lies within a stored file.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Extent {
    file: usize,
    offset: u64,
    pub length: u64,
}

impl Extent {
    /// A part of this run, if it fits.
    pub fn part(self, offset: u64, length: u64) -> Option<Self> {
        (offset.checked_add(length)? <= self.length).then(|| Self {
            file: self.file,
            offset: self.offset + offset,
            length,
        })
    }
}

/// A tree of files. A Mac file `X` is present even if only `X.bin`, `X.rsrc` or `._X` is stored.
pub struct Folder {
    name: String,
    stored: Vec<StoredFile>,
    stored_by_key: HashMap<String, usize>,
    /// The path of each present file, by the match keys of its last component and its folder.
    present: BTreeMap<(String, String), String>,
    problems: Vec<String>,
    source: Box<dyn Source>,
}

impl Folder {
    fn new(name: String, stored: Vec<StoredFile>, source: Box<dyn Source>) -> Self {
        let mut stored_by_key = HashMap::new();
        let mut present = BTreeMap::new();
        for (index, file) in stored.iter().enumerate() {
            let key = match_key(&file.path);
            let owner = owner(&file.path, &key);
            for path in [Some(file.path.clone()), owner].into_iter().flatten() {
                let key = match_key(&path);
                let (folder, name) = split_last(&key);
                if !name.starts_with("._") {
                    let place = (name.to_owned(), folder.to_owned());
                    present.entry(place).or_insert(path);
                }
            }
            stored_by_key.entry(key).or_insert(index);
        }
        Self {
            name,
            stored,
            stored_by_key,
            present,
            problems: Vec::new(),
            source,
        }
    }

    /// The folder's own name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What could not be listed, such as an unreadable folder or a loop of links.
    pub fn problems(&self) -> &[String] {
        &self.problems
    }

    /// The SHA-256 of the whole file at `path` as stored, or else of the container that stands for
    /// it. A browser may be unable to give one.
    pub fn sha256(&self, path: &str) -> Result<Option<String>, FileError> {
        match self.main_file(path) {
            Some(extent) => self.source.sha256(extent.file),
            None => Err(FileError::Missing(path.to_owned())),
        }
    }

    /// The file itself, or else the container that stands for it.
    fn main_file(&self, path: &str) -> Option<Extent> {
        let key = match_key(path);
        let sidecars = Sidecars::of(&key).all();
        [key]
            .into_iter()
            .chain(sidecars)
            .find_map(|key| self.stored(&key))
    }

    /// Roughly how large a present file is, without reading it.
    pub(crate) fn stored_size(&self, path: &str) -> u64 {
        self.main_file(path).map_or(0, |file| file.length)
    }

    /// Whether this file is the container of another.
    pub(crate) fn is_sidecar(&self, path: &str) -> bool {
        owner(path, &match_key(path)).is_some()
    }

    /// The paths of the present files.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.present.values().map(String::as_str)
    }

    /// The present file that has this match key.
    pub(crate) fn find(&self, key: &str) -> Option<&str> {
        let (folder, name) = split_last(key);
        let place = (name.to_owned(), folder.to_owned());
        self.present.get(&place).map(String::as_str)
    }

    /// The present files called `name` in the folder `root` and those in reach below it.
    pub(crate) fn find_below<'a>(
        &'a self,
        root: &'a str,
        name: &'a str,
    ) -> impl Iterator<Item = &'a str> {
        self.present
            .range((name.to_owned(), root.to_owned())..)
            .take_while(move |((found, folder), _)| found == name && folder.starts_with(root))
            .filter(|((_, folder), _)| folder[root.len()..].matches('/').count() <= REACH)
            .map(|(_, path)| path.as_str())
    }

    /// The whole of the stored file that has this match key.
    pub(crate) fn stored(&self, key: &str) -> Option<Extent> {
        self.stored_by_key.get(key).map(|&file| Extent {
            file,
            offset: 0,
            length: self.stored[file].size,
        })
    }

    pub(crate) fn as_stored(&self, path: &str) -> Result<Extent, FileError> {
        let key = match_key(path);
        self.stored(&key).ok_or_else(|| match self.find(&key) {
            Some(_) => FileError::OnlyContainer(path.to_owned()),
            None => FileError::Missing(path.to_owned()),
        })
    }

    pub(crate) fn path_of(&self, extent: Extent) -> &str {
        &self.stored[extent.file].path
    }

    /// Reads from `offset` in `extent`; fewer than `length` bytes if it ends sooner.
    pub(crate) fn read(
        &self,
        extent: Extent,
        offset: u64,
        length: u64,
    ) -> Result<Vec<u8>, FileError> {
        match length.min(extent.length.saturating_sub(offset)) {
            0 => Ok(Vec::new()),
            length => self
                .source
                .read(extent.file, extent.offset + offset, length),
        }
    }
}

/// The files beside a Mac file that may hold its forks.
pub(crate) struct Sidecars {
    pub rsrc: String,
    pub bin: String,
    pub apple_double: [String; 2],
}

impl Sidecars {
    /// Made from a match key, these miss what the detector misses: `X.bin` and `X.rsrc` where `X`
    /// needs punycode, and `._` before a name that is not encoded.
    pub fn of(key: &str) -> Self {
        let (folder, name) = split_last(key);
        Self {
            rsrc: format!("{key}.rsrc"),
            bin: format!("{key}.bin"),
            apple_double: [
                format!("{folder}._{name}"),
                format!("{folder}__macosx/._{name}"),
            ],
        }
    }

    pub fn all(self) -> impl Iterator<Item = String> {
        [self.bin, self.rsrc].into_iter().chain(self.apple_double)
    }
}

/// The path of the Mac file for which the detector takes this stored file as a container.
fn owner(path: &str, key: &str) -> Option<String> {
    let (folder, name) = split_last(path);
    let owner = match name.strip_prefix("._") {
        Some(name) => format!(
            "{}{name}",
            folder.strip_suffix("__MACOSX/").unwrap_or(folder)
        ),
        None => format!("{folder}{}", name.rsplit_once('.')?.0),
    };
    let is_sidecar = Sidecars::of(&match_key(&owner)).all().any(|it| it == key);
    (is_sidecar && !split_last(&owner).1.is_empty()).then_some(owner)
}
