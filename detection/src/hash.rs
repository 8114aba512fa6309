//! ScummVM's hashes: the MD5 of the head or tail of a file or one of its forks.

use std::io::{self, Read};

use md5::{Digest, Md5};
use serde::Serialize;
use sha2::Sha256;
use utoipa::ToSchema;

use crate::Prefix;
use crate::folder::{Extent, FileError, Folder};

const CHUNK: u64 = 1 << 20;

/// What an entry records of a file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
#[schema(as = FileHash)]
pub struct Hash {
    /// Of the bytes that the prefix chooses.
    pub md5: String,
    /// Of the whole file, fork or data section.
    pub size: u64,
}

impl Folder {
    /// Hashes `bytes` bytes (0 for all) of the file at `path`, reading no others but headers.
    /// As in the detector, a resource fork without resources has no hash.
    pub fn hash(&self, path: &str, prefix: Prefix, bytes: u64) -> Result<Hash, FileError> {
        let hash = self.hash_even_if_empty(path, prefix, bytes)?;
        if hash.size == 0 && matches!(prefix, Prefix::Resource | Prefix::ResourceTail) {
            return Err(FileError::NoResourceFork {
                path: path.to_owned(),
                reasons: vec!["the fork holds no resources".to_owned()],
            });
        }
        Ok(hash)
    }

    /// Like [`Self::hash`], but as `--md5mac` does, which hashes an empty data section too.
    pub fn hash_even_if_empty(
        &self,
        path: &str,
        prefix: Prefix,
        bytes: u64,
    ) -> Result<Hash, FileError> {
        let extent = self.part(path, prefix)?;
        let length = match bytes {
            0 => extent.length,
            _ => bytes.min(extent.length),
        };
        let start = if prefix.is_tail() {
            extent.length - length
        } else {
            0
        };
        let mut md5 = Md5::new();
        for done in (0..length).step_by(CHUNK as usize) {
            md5.update(self.read(extent, start + done, CHUNK.min(length - done))?);
        }
        Ok(Hash {
            md5: hex(&md5.finalize()),
            size: extent.length,
        })
    }

    fn part(&self, path: &str, prefix: Prefix) -> Result<Extent, FileError> {
        match prefix {
            Prefix::File | Prefix::FileTail => self.as_stored(path),
            Prefix::Data | Prefix::DataTail => self.data_fork(path),
            Prefix::Resource | Prefix::ResourceTail => Ok(self.resource_fork(path)?.data),
            Prefix::Mac | Prefix::MacTail => match self.resource_fork(path) {
                Ok(fork) if fork.data.length > 0 => Ok(fork.data),
                Ok(_) | Err(FileError::NoResourceFork { .. }) => self.data_fork(path),
                Err(error) => Err(error),
            },
            Prefix::Archive => Err(FileError::InArchive(path.to_owned())),
        }
    }
}

/// Of all that is left to read.
pub(crate) fn sha256(mut reader: impl Read) -> io::Result<String> {
    let (mut sum, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
    while let count @ 1.. = reader.read(&mut buffer)? {
        sum.update(&buffer[..count]);
    }
    Ok(hex(&sum.finalize()))
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    let digit = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
    let digits = |byte: &u8| [digit(byte >> 4), digit(byte & 15)];
    bytes.iter().flat_map(digits).collect()
}

pub(crate) fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'))
}
