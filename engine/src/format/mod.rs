//! The file format: the RIFX container and the plain records in it. It gives no meaning to a cast or a score.

mod container;
mod reader;

pub(crate) use container::{ChunkId, Container, MOVIE};
pub(crate) use reader::{Allowance, Reader};

/// Why a file cannot be played.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error(
        "it is not a movie of Director 4, 5 or 6: it does not begin with RIFX or XFIR (Director 3 movies and projectors are not supported)"
    )]
    NotAMovie,
    #[error(
        "it is protected: its scripts are bytecode only, and the player compiles source text. Play the unprotected .DIR file"
    )]
    Protected,
    #[error("it is damaged: {0}")]
    Damaged(String),
    #[error("it is too large: {0}")]
    TooLarge(String),
    #[error("{0} is not supported")]
    Unsupported(String),
}

pub(crate) type Result<T> = std::result::Result<T, FormatError>;

pub(crate) fn damaged<T>(what: impl Into<String>) -> Result<T> {
    Err(FormatError::Damaged(what.into()))
}
