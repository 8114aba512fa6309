//! The Buildbot side of a fleet: its settings file, and the folders of a master and its workers.
//! The builders themselves are the Python package under `python/`, which is embedded here.
//!
//! Nothing here knows what a run or a verdict is, and nothing here starts a process.

mod first;
mod invitation;
mod resolved;
mod settings;
mod setup;

pub use first::FirstSettings;
pub use invitation::Invitation;
pub use settings::{Settings, SettingsError, parse_size};
pub use setup::{EXAMPLE, REQUIREMENTS, SETTINGS_FILE, Setup, SetupError, Token};
