//! Pictures: decoding, digests, comparison, explanations and the drawn difference.
//!
//! Everything here is a function of bytes or pixels. It knows nothing of files, runs or the
//! store, and it measures a difference without deciding whether that is a change.

mod alpha;
mod cause;
mod cells;
mod clip;
mod compare;
mod decode;
mod draw;
mod explain;
mod identify;
mod kernel;
mod marks;
mod packed;
mod picture;
mod regions;
mod sketch;
mod stream;
mod visibility;

pub use alpha::visible_png;
pub use cells::{Cells, Hold, Holds};
pub use clip::clip;
pub use compare::{count, measure};
pub use decode::{
    DecodeError, MAX_FILE_BYTES, MAX_PIXELS, MAX_SIDE, SIGNATURE_BYTES, is_animated_png, is_png,
    looks_like_picture, png_size,
};
pub use draw::{draw_difference, thumbnail};
pub use explain::{describe, explain, telling_change};
pub use identify::identify;
pub use packed::{BadPack, Packed, pack};
pub use picture::Picture;
pub use sketch::Sketch;
pub use stream::{FileCount, Unreadable, count_files};
