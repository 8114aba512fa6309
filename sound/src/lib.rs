//! Sound, as loudness and spectrum in short windows. Two builds seldom give the same samples for
//! what a listener hears as the same, so samples are not compared.
//!
//! Everything here is a function of numbers. It knows nothing of files, engines or verdicts.

mod analyse;
mod compare;
mod listening;
mod track;

pub use analyse::{Analyser, Format, UnknownFormat};
pub use compare::{Kind, Span, compare};
pub use listening::Listening;
pub use track::{Track, WINDOW_MILLIS};
