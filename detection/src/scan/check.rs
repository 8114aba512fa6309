//! One entry against one folder.

use std::collections::HashMap;

use serde::Serialize;
use utoipa::ToSchema;

use crate::folder::{FileError, Folder, all};
use crate::name::{match_key, printable};
use crate::{Entry, EntryFile, Hash, Prefix};

/// How many files of one bare name, in different subfolders, are tried.
const MAX_NAMESAKES: usize = 16;

/// How one file of an entry fares.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileState {
    /// It matches.
    Same,
    /// ScummVM would accept it, but its SHA-256 differs.
    Altered,
    /// Its hash or size differs.
    Differs,
    /// The entry hashes a resource fork, and it has none.
    NoResourceFork,
    /// It could not be hashed.
    Unreadable,
    /// It is not there.
    Missing,
}

/// One file of an entry, as it was found.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct FileCheck {
    /// As the entry has it.
    pub name: String,
    /// How it fares.
    pub state: FileState,
    /// The same in words, with the file's name.
    pub message: String,
    /// Its hash and size, if they could be taken.
    pub found: Option<Hash>,
}

/// Holds each file of an entry against a game's folder, whole-file sums included.
pub fn compare(entry: &Entry, folder: &Folder) -> Result<Vec<FileCheck>, FileError> {
    Checker::new(folder, "", true).entry(entry)
}

/// Checks entries against one folder of a tree, and takes each hash once.
pub(super) struct Checker<'a> {
    folder: &'a Folder,
    root: &'a str,
    root_key: String,
    whole_files: bool,
    hashes: HashMap<(String, Prefix, u64), Hash>,
}

impl<'a> Checker<'a> {
    pub fn new(folder: &'a Folder, root: &'a str, whole_files: bool) -> Self {
        Self {
            folder,
            root,
            root_key: match_key(root),
            whole_files,
            hashes: HashMap::new(),
        }
    }

    pub fn root(&self) -> &str {
        self.root
    }

    pub fn entry(&mut self, entry: &Entry) -> Result<Vec<FileCheck>, FileError> {
        all(entry.files.iter().map(|file| self.file(file)))
    }

    fn file(&mut self, file: &EntryFile) -> Result<FileCheck, FileError> {
        Ok(self.best(file)?.0)
    }

    /// The present files that answer to a name.
    pub fn paths(&self, file: &EntryFile) -> Vec<String> {
        let name = file.name.to_ascii_lowercase();
        match self.folder.find(&format!("{}{name}", self.root_key)) {
            Some(path) => vec![path.to_owned()],
            None => {
                let namesakes = self.folder.find_below(&self.root_key, &name);
                namesakes.take(MAX_NAMESAKES).map(str::to_owned).collect()
            }
        }
    }

    /// How the best of them fares, and its path.
    pub fn best(&mut self, file: &EntryFile) -> Result<(FileCheck, String), FileError> {
        let paths = self.paths(file);
        let checks = all(paths.iter().map(|path| self.file_at(file, path)))?;
        let best = checks.into_iter().zip(paths).min_by_key(|it| it.0.state);
        let missing = || said(file, FileState::Missing, "is missing", None);
        Ok(best.unwrap_or_else(|| (missing(), String::new())))
    }

    fn file_at(&mut self, file: &EntryFile, path: &str) -> Result<FileCheck, FileError> {
        match self.judge(file, path) {
            Err(error @ FileError::NotSent(_)) => Err(error),
            Err(error) => Ok(FileCheck {
                name: file.name.clone(),
                state: match error {
                    FileError::NoResourceFork { .. } => FileState::NoResourceFork,
                    _ => FileState::Unreadable,
                },
                message: error.to_string(),
                found: None,
            }),
            check => check,
        }
    }

    fn judge(&mut self, file: &EntryFile, path: &str) -> Result<FileCheck, FileError> {
        if file.md5.is_none() && file.size.is_none() {
            return Ok(said(file, FileState::Same, "is present", None));
        }
        let found = self.hash(file, path)?;
        let (state, words) = match (file.size, &file.md5) {
            (Some(size), _) if size != found.size => (
                FileState::Differs,
                format!("differs: its size is {}, not {size}", found.size),
            ),
            (_, Some(md5)) if *md5 != found.md5 => (
                FileState::Differs,
                format!("differs: its hash is {}:{}, not {md5:?}", file.prefix, found.md5),
            ),
            _ if self.is_altered(file, path)? => (
                FileState::Altered,
                "has the right hash and size, but differs elsewhere or is in another container (SHA-256)"
                    .to_owned(),
            ),
            _ => (FileState::Same, "matches".to_owned()),
        };
        Ok(said(file, state, &words, Some(found)))
    }

    fn hash(&mut self, file: &EntryFile, path: &str) -> Result<Hash, FileError> {
        let key = (path.to_owned(), file.prefix.as_detected(), file.bytes);
        if let Some(hash) = self.hashes.get(&key) {
            return Ok(hash.clone());
        }
        let hash = self.folder.hash(path, key.1, key.2)?;
        self.hashes.insert(key, hash.clone());
        Ok(hash)
    }

    fn is_altered(&self, file: &EntryFile, path: &str) -> Result<bool, FileError> {
        Ok(match &file.sha256 {
            Some(kept) if self.whole_files => {
                self.folder.sha256(path)?.is_some_and(|now| now != *kept)
            }
            _ => false,
        })
    }
}

fn said(file: &EntryFile, state: FileState, words: &str, found: Option<Hash>) -> FileCheck {
    FileCheck {
        name: file.name.clone(),
        state,
        message: format!("{} {words}", printable(&file.name)),
        found,
    }
}
