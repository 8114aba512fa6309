//! The file formats: the containers that movies come in, and the plain records in them. It gives no
//! meaning to a cast or a score.

mod container;
mod dictionary;
pub(crate) mod forks;
pub(crate) mod projector;
mod reader;
mod resources;
mod shockwave;

pub(crate) use container::{ChunkId, Container, MOVIE};
pub(crate) use dictionary::dictionary;
pub(crate) use reader::{Allowance, Reader};
pub(crate) use resources::Resources;

type Tag = [u8; 4];

/// Why a file cannot be played.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error(
        "it is not a movie or projector of Director 2 to 6 (a Mac movie older than version 4 needs its resource fork)"
    )]
    NotAMovie,
    #[error("it is damaged: {0}")]
    Damaged(String),
    #[error("it is too large: {0}")]
    TooLarge(String),
    #[error("{0} is not supported")]
    Unsupported(String),
}

impl FormatError {
    /// Says where in the file it is.
    pub(crate) fn within(self, place: std::fmt::Arguments) -> Self {
        match self {
            Self::Damaged(what) => Self::Damaged(format!("{place}: {what}")),
            Self::TooLarge(what) => Self::TooLarge(format!("{place}: {what}")),
            other => other,
        }
    }
}

pub(crate) type Result<T> = std::result::Result<T, FormatError>;

pub(crate) fn damaged<T>(what: impl Into<String>) -> Result<T> {
    Err(FormatError::Damaged(what.into()))
}
