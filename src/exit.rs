//! How a command ends: its exit code, and the message of a failure.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::io::Write;
use std::process::ExitCode;

use framelab_model::{LinkError, Status};
use miette::{Diagnostic, IntoDiagnostic, MietteHandlerOpts, Report};

/// The exit codes, which scripts rely on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    /// Nothing new.
    Quiet = 0,
    /// Unapproved news, or a difference.
    News = 1,
    /// Bad usage or input.
    BadInput = 2,
    /// Incomplete, or the lab itself failed.
    Incomplete = 3,
}

impl Exit {
    /// `Quiet` if all is well, and otherwise this code.
    pub fn unless(self, is_well: bool) -> Self {
        if is_well { Self::Quiet } else { self }
    }
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::Quiet => Self::Quiet,
            Status::News => Self::News,
            Status::Incomplete => Self::Incomplete,
        }
    }
}

/// What every subcommand returns.
pub type Finish = Result<Exit, Failure>;

/// An error on its way to the user, with the exit code that it earns.
#[derive(Debug)]
pub struct Failure {
    exit: Exit,
    report: Report,
}

impl Failure {
    /// Bad usage or input, in words.
    pub fn usage(message: impl Display + Debug + Send + Sync + 'static) -> Self {
        Self {
            exit: Exit::BadInput,
            report: Report::msg(message),
        }
    }

    /// Bad input, with its chain of causes.
    pub fn input(error: impl Error + Send + Sync + 'static) -> Self {
        Self::caused(Exit::BadInput, error)
    }

    /// Bad input that can point at its place in a file.
    pub fn diagnostic(error: impl Diagnostic + Send + Sync + 'static) -> Self {
        Self {
            exit: Exit::BadInput,
            report: Report::new(error),
        }
    }

    /// The lab itself failed.
    pub fn lab(error: impl Error + Send + Sync + 'static) -> Self {
        Self::caused(Exit::Incomplete, error)
    }

    /// The work could not be finished, in words.
    pub fn incomplete(message: impl Display + Debug + Send + Sync + 'static) -> Self {
        Self {
            exit: Exit::Incomplete,
            report: Report::msg(message),
        }
    }

    /// Puts what was being done in front of the cause.
    pub fn context(self, doing: impl Display + Send + Sync + 'static) -> Self {
        Self {
            exit: self.exit,
            report: self.report.wrap_err(doing),
        }
    }

    fn caused(exit: Exit, error: impl Error + Send + Sync + 'static) -> Self {
        let Err(report) = Err::<std::convert::Infallible, _>(error).into_diagnostic();
        Self { exit, report }
    }
}

impl From<framelab_flows::Error> for Failure {
    fn from(error: framelab_flows::Error) -> Self {
        match error {
            framelab_flows::Error::Targets(mistake) => Self::diagnostic(mistake),
            framelab_flows::Error::NoMatch(filter) => Self::diagnostic(filter),
            framelab_flows::Error::Movie(mistake) => Self::diagnostic(mistake),
            framelab_flows::Error::FleetSettings(mistake) => Self::diagnostic(*mistake),
            error if error.is_bad_input() => Self::input(error),
            error => Self::lab(error),
        }
    }
}

impl From<framelab_history::Error> for Failure {
    fn from(error: framelab_history::Error) -> Self {
        framelab_flows::Error::from(error).into()
    }
}

impl From<LinkError> for Failure {
    fn from(error: LinkError) -> Self {
        framelab_flows::Error::from(error).into()
    }
}

/// Makes reports keep each message on one line, so that paths in them can be copied and searched.
pub fn set_report_style() {
    let _ = miette::set_hook(Box::new(|_| {
        Box::new(MietteHandlerOpts::new().wrap_lines(false).build())
    }));
}

/// Prints a failure, and gives the process's exit code.
pub fn leave(finish: Finish) -> ExitCode {
    let exit = finish.unwrap_or_else(|failure| {
        let _ = writeln!(std::io::stderr(), "{:?}", failure.report);
        failure.exit
    });
    ExitCode::from(exit as u8)
}
