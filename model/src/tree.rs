//! The content of a folder: a build, or a game's data.

use std::fmt::Write;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Digest;

/// Every file and empty folder under a folder, with links followed, sorted by path.
/// It is stored as a blob of JSON, and known by that blob's digest.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Tree {
    pub files: Vec<TreeEntry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub empty_folders: Vec<String>,
}

/// One file of a [`Tree`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TreeEntry {
    /// As [`Tree::encode_path`] writes it.
    pub path: String,
    pub digest: Digest,
    pub size: u64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub executable: bool,
}

/// A path in a tree that would not stay inside the tree's folder.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a plain relative path")]
pub struct BadPath(pub String);

impl Tree {
    /// The blob under which the tree is stored.
    pub fn to_blob(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a tree has no maps")
    }

    pub fn digest(&self) -> Digest {
        Digest::of(self.to_blob())
    }

    /// The bytes in all its files.
    pub fn size(&self) -> u64 {
        self.files
            .iter()
            .fold(0, |sum, file| sum.saturating_add(file.size))
    }

    /// Writes a relative path as text, with `/` between its parts. Old games have names that are
    /// not UTF-8, so such bytes, and `%` itself, are written `%XX`.
    pub fn encode_path(path: &Path) -> String {
        let mut text = String::new();
        for part in path {
            if !text.is_empty() {
                text.push('/');
            }
            for chunk in part.as_encoded_bytes().utf8_chunks() {
                text.push_str(&chunk.valid().replace('%', "%25"));
                for byte in chunk.invalid() {
                    let _ = write!(text, "%{byte:02X}");
                }
            }
        }
        text
    }

    /// The reverse of [`Tree::encode_path`]. The result cannot lead out of a folder.
    pub fn decode_path(text: &str) -> Result<PathBuf, BadPath> {
        let decoded = unescape(text).and_then(path_of);
        let plain = |path: &PathBuf| {
            path.components()
                .all(|part| matches!(part, Component::Normal(_)))
                && Self::encode_path(path) == text
        };
        decoded
            .filter(|path| !text.is_empty() && !text.contains('\0') && plain(path))
            .ok_or_else(|| BadPath(text.to_owned()))
    }
}

fn unescape(text: &str) -> Option<Vec<u8>> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (code, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(code, 16).ok()?);
        bytes.extend(rest.as_bytes());
    }
    Some(bytes)
}

#[cfg(unix)]
fn path_of(bytes: Vec<u8>) -> Option<PathBuf> {
    use std::os::unix::ffi::OsStringExt;
    Some(std::ffi::OsString::from_vec(bytes).into())
}

#[cfg(not(unix))]
fn path_of(bytes: Vec<u8>) -> Option<PathBuf> {
    String::from_utf8(bytes).ok().map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn any_name_survives() {
        let path = path_of(b" a/100%/\x83\x65 \xe3\x81\x82".to_vec()).unwrap();
        let text = Tree::encode_path(&path);
        assert_eq!(text, " a/100%25/%83e あ");
        assert_eq!(Tree::decode_path(&text), Ok(path));
    }

    #[test]
    fn no_path_leads_out() {
        for text in [
            "", "/etc", "../a", "a/../b", "./a", "a//b", "a/", "%2E%2E/a", "a%2Fb", "a%", "a%00",
            "a\0",
        ] {
            assert!(Tree::decode_path(text).is_err(), "{text:?}");
        }
    }
}
