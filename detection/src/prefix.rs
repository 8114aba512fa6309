//! Which bytes of a file an entry's hash covers.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The letters before a hash, with the entry's flags already applied.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
pub enum Prefix {
    /// The head of the file as stored, container included.
    #[serde(rename = "f")]
    File,
    /// The tail of the file as stored, container included.
    #[serde(rename = "t")]
    FileTail,
    /// The head of the data fork.
    #[serde(rename = "d")]
    Data,
    /// The tail of the data fork. `--md5mac` computes it; the detector takes the head instead.
    #[serde(rename = "dt")]
    DataTail,
    /// The head of the resource fork's data section.
    #[serde(rename = "r")]
    Resource,
    /// The tail of the resource fork's data section.
    #[serde(rename = "rt")]
    ResourceTail,
    /// `r` if there is a resource fork, else `d`: a Mac entry without a prefix, up to 2.9.0.
    #[serde(rename = "m")]
    Mac,
    /// `m`, for the tail.
    #[serde(rename = "mt")]
    MacTail,
    /// The head of a member of an archive. Such entries are kept, but never matched.
    #[serde(rename = "A")]
    Archive,
}

/// Letters that name no kind of hash.
#[derive(Debug, thiserror::Error)]
#[error("{0:?} is no prefix; use f, t, d, dt, r, rt, m or mt")]
pub struct UnknownPrefix(String);

impl Prefix {
    /// The letters, without the colon.
    pub fn letters(self) -> &'static str {
        match self {
            Self::File => "f",
            Self::FileTail => "t",
            Self::Data => "d",
            Self::DataTail => "dt",
            Self::Resource => "r",
            Self::ResourceTail => "rt",
            Self::Mac => "m",
            Self::MacTail => "mt",
            Self::Archive => "A",
        }
    }

    /// Whether the last bytes are hashed.
    pub fn is_tail(self) -> bool {
        matches!(
            self,
            Self::FileTail | Self::DataTail | Self::ResourceTail | Self::MacTail
        )
    }

    /// What the detector computes for an entry that has this prefix.
    pub(crate) fn as_detected(self) -> Self {
        match self {
            Self::DataTail => Self::Data,
            other => other,
        }
    }

    /// What an entry's flags mean for a hash without a prefix.
    pub(crate) fn of_flags(mac: bool, tail: bool) -> Self {
        match (mac, tail) {
            (false, false) => Self::File,
            (false, true) => Self::FileTail,
            (true, false) => Self::Mac,
            (true, true) => Self::MacTail,
        }
    }

    /// Splits `[letters:]md5` as ScummVM does: in any order, and unknown letters do nothing.
    pub(crate) fn split(hash: &str, unprefixed: Self) -> (Self, &str) {
        let Some((letters, md5)) = hash.split_once(':') else {
            return (unprefixed, hash);
        };
        let has = |letter| letters.contains(letter);
        let prefix = match has('t') {
            _ if has('A') => Self::Archive,
            true if has('r') => Self::ResourceTail,
            false if has('r') => Self::Resource,
            true if has('d') => Self::DataTail,
            false if has('d') => Self::Data,
            tail => Self::of_flags(has('m'), tail),
        };
        (prefix, md5)
    }
}

impl fmt::Display for Prefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.letters())
    }
}

impl FromStr for Prefix {
    type Err = UnknownPrefix;

    /// Reads what a person types, so unknown letters are refused.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.strip_suffix(':').unwrap_or(text) {
            letters @ ("f" | "t" | "d" | "dt" | "td" | "r" | "rt" | "tr" | "m" | "mt") => {
                Ok(Self::split(&format!("{letters}:"), Self::File).0)
            }
            _ => Err(UnknownPrefix(text.to_owned())),
        }
    }
}
