//! A judged run as text, JUnit, Markdown or a notice. It formats; it neither reads nor sends.
//!
//! What is said, and in which order, is decided once: [`Outline`] for a run, [`describe`] for a
//! case. Each format only lays that out.

mod bug;
mod cost;
pub mod describe;
mod exploration;
mod junit;
mod markdown;
mod next;
pub mod notice;
mod outline;
mod review;
mod runs;
mod state;
mod summary;
mod text;
mod words;

pub use bug::Bug;
pub use exploration::exploration_text;
pub use junit::{JunitError, junit};
pub use markdown::markdown;
pub use next::RunLocation;
pub use outline::{Group, Outline, Section, Tone};
pub use review::{quarantines_text, review_text};
pub use runs::runs_table;
pub use state::state_text;
pub use text::{Terminal, text};
pub use words::{columns, count, printable};

#[deprecated(note = "use `RunLocation`")]
pub use next::RunLocation as Whereabouts;
