//! A target file's targets: getting them ready to run, listing them and checking them.

mod check;
mod editions;
mod game;
mod list;
mod prepare;
mod references;
mod selection;
mod sources;

pub use check::{Findings, check};
pub use editions::EditionWarning;
pub use game::{add, added_lines, detect_game, initialised_lines};
pub use list::{Listing, list};
pub(crate) use prepare::Prepared;
pub use selection::Selection;
