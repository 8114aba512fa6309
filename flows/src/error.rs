//! Why a flow failed, and whether its input was at fault.

use std::error::Error as StdError;

use framelab_model::LinkError;
use framelab_report::printable;
use framelab_worker::remote::{ClientError, TransferError};
use framelab_worker::{BuildError, WorkError};

use crate::{Refusal, Shortfall};

/// What a flow returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a flow failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request cannot be met as it stands.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The request was sound, and the work came to no answer.
    #[error(transparent)]
    Incomplete(#[from] Shortfall),
    /// A mistake in a target file, or in the files that it names.
    #[error(transparent)]
    Targets(#[from] framelab_targets::Mistake),
    /// A filter names no target or case.
    #[error(transparent)]
    NoMatch(#[from] framelab_targets::NoMatch),
    /// A mistake in a movie's source.
    #[error(transparent)]
    Movie(#[from] framelab_engine::author::Mistake),
    /// A mistake in a fleet's settings.
    #[error(transparent)]
    FleetSettings(#[from] Box<framelab_buildbot::SettingsError>),
    /// From a lab on this machine.
    #[error(transparent)]
    History(#[from] framelab_history::Error),
    /// The engine's build cannot be used.
    #[error(transparent)]
    Build(#[from] BuildError),
    /// A server's address or token cannot be used.
    #[error(transparent)]
    Client(#[from] ClientError),
    /// A call on a lab failed or was refused.
    #[error("{}", printable(&.0.to_string()))]
    Link(LinkError),
    /// The worker could not go on.
    #[error(transparent)]
    Work(#[from] WorkError),
    /// A file or a value that the request names cannot be used.
    #[error(transparent)]
    Input(Box<dyn StdError + Send + Sync>),
    /// This machine failed, as with a full disk.
    #[error(transparent)]
    System(Box<dyn StdError + Send + Sync>),
    /// Another error, with what was being done.
    #[error("{doing}")]
    Context {
        /// What was being done.
        doing: String,
        /// What went wrong.
        source: Box<Self>,
    },
}

impl Error {
    /// Whether the caller can mend it by asking for something else.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Refused(_)
            | Self::Targets(_)
            | Self::NoMatch(_)
            | Self::Movie(_)
            | Self::FleetSettings(_)
            | Self::Input(_) => true,
            Self::Incomplete(_) | Self::Work(_) | Self::System(_) => false,
            Self::History(error) => error.is_bad_input(),
            Self::Build(error) => error.is_bad_input(),
            Self::Client(error) => !matches!(error, ClientError::Setup(_)),
            Self::Link(error) => !matches!(error, LinkError::Failed(_)),
            Self::Context { source, .. } => source.is_bad_input(),
        }
    }

    /// The message and its causes, on one line.
    pub fn with_causes(&self) -> String {
        let causes = std::iter::successors(self.source(), |&cause| cause.source());
        causes.fold(self.to_string(), |text, cause| format!("{text}: {cause}"))
    }

    pub(crate) fn input(error: impl StdError + Send + Sync + 'static) -> Self {
        Self::Input(Box::new(error))
    }

    pub(crate) fn system(error: impl StdError + Send + Sync + 'static) -> Self {
        Self::System(Box::new(error))
    }

    pub(crate) fn context(self, doing: impl Into<String>) -> Self {
        Self::Context {
            doing: doing.into(),
            source: Box::new(self),
        }
    }
}

impl From<LinkError> for Error {
    fn from(error: LinkError) -> Self {
        Self::Link(error)
    }
}

impl From<TransferError> for Error {
    fn from(error: TransferError) -> Self {
        match error {
            TransferError::Link(error) => Self::Link(error),
            other => Self::system(other),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn context_keeps_the_cause_and_who_is_at_fault() {
        let refused = Error::from(TransferError::Link(LinkError::Refused("no".into())));
        assert!(refused.context("cannot push").is_bad_input());

        let full = Error::system(std::io::Error::other("the disk is full")).context("cannot write");
        assert!(!full.is_bad_input());
        assert_eq!(full.with_causes(), "cannot write: the disk is full");
    }
}
