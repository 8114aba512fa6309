//! A folder that stays with a browser. Work on it fails with [`FileError::NotSent`] and a list of
//! the bytes that it lacks; the browser adds those and asks again. So the code that reads a disk
//! also decides what leaves the browser, and the server keeps nothing between rounds.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{FileError, Folder, Source, StoredFile};
use crate::hash::is_hex;

/// The most files that a browser may list.
pub const MAX_SENT_FILES: usize = 20_000;

const MAX_PATH_BYTES: usize = 1024;

/// What a browser has sent of a folder.
#[derive(Debug, Clone, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Excerpts {
    /// The folder's own name.
    pub name: String,
    /// Every file in it. The other lists name a file by its place in this one.
    pub files: Vec<StoredFile>,
    /// The answers to `bytes` needs.
    #[serde(default)]
    pub excerpts: Vec<Excerpt>,
    /// The answers to `sha256` needs.
    #[serde(default)]
    pub sums: Vec<WholeFileSum>,
}

/// Some bytes of a file.
#[derive(Debug, Clone, Deserialize, ToSchema)]
pub struct Excerpt {
    /// The file's place in the list.
    pub file: usize,
    /// Where the bytes start.
    pub offset: u64,
    /// The bytes, in lower-case hex.
    pub hex: String,
}

/// The SHA-256 of a whole file, worked out by the sender.
#[derive(Debug, Clone, Deserialize, ToSchema)]
pub struct WholeFileSum {
    /// The file's place in the list.
    pub file: usize,
    /// Null if the sender cannot work it out.
    pub sha256: Option<String>,
}

/// Something that the sender must add to its [`Excerpts`].
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[schema(as = ExcerptNeed)]
pub enum Need {
    /// Some bytes of a file.
    Bytes {
        /// The file's place in the list.
        file: usize,
        /// Where the bytes start.
        offset: u64,
        /// How many.
        length: u64,
    },
    /// The SHA-256 of a whole file.
    Sha256 {
        /// The file's place in the list.
        file: usize,
    },
}

#[derive(Default)]
struct Sent {
    bytes: HashMap<usize, Vec<(u64, Vec<u8>)>>,
    sums: HashMap<usize, Option<String>>,
}

impl Source for Sent {
    fn read(&self, file: usize, offset: u64, length: u64) -> Result<Vec<u8>, FileError> {
        let mut excerpts = self.bytes.get(&file).into_iter().flatten();
        let found = excerpts.find_map(|(start, bytes)| {
            let skip = usize::try_from(offset.checked_sub(*start)?).ok()?;
            bytes.get(skip..)?.get(..length as usize)
        });
        found.map(<[u8]>::to_vec).ok_or_else(|| {
            FileError::NotSent(vec![Need::Bytes {
                file,
                offset,
                length,
            }])
        })
    }

    fn sha256(&self, file: usize) -> Result<Option<String>, FileError> {
        let sum = self.sums.get(&file).cloned();
        sum.ok_or_else(|| FileError::NotSent(vec![Need::Sha256 { file }]))
    }
}

impl TryFrom<Excerpts> for Folder {
    type Error = FileError;

    fn try_from(excerpts: Excerpts) -> Result<Self, FileError> {
        if excerpts.files.len() > MAX_SENT_FILES {
            return Err(FileError::TooManyFiles(MAX_SENT_FILES));
        }
        let paths = excerpts.files.iter().map(|file| &file.path);
        if paths
            .chain([&excerpts.name])
            .any(|path| path.len() > MAX_PATH_BYTES)
        {
            return Err(FileError::BadExcerpts("a path is over 1024 bytes"));
        }
        let mut sent = Sent::default();
        for Excerpt { file, offset, hex } in excerpts.excerpts {
            let bytes = unhex(&hex).ok_or(FileError::BadExcerpts("bytes must be in hex"))?;
            sent.bytes.entry(file).or_default().push((offset, bytes));
        }
        for WholeFileSum { file, sha256 } in excerpts.sums {
            if sha256.as_ref().is_some_and(|sum| !is_hex(sum, 64)) {
                return Err(FileError::BadExcerpts("a SHA-256 must be 64 hex digits"));
            }
            sent.sums.insert(file, sha256);
        }
        Ok(Self::new(excerpts.name, excerpts.files, Box::new(sent)))
    }
}

fn unhex(text: &str) -> Option<Vec<u8>> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let pairs = text.as_bytes().chunks(2);
    pairs
        .map(|pair| Some((digit(&pair[0])? << 4 | digit(pair.get(1)?)?) as u8))
        .collect()
}
