//! What a place for blobs must offer. It knows names and bytes, and nothing of what is right.

use std::collections::HashMap;
use std::io::Read;
use std::panic::RefUnwindSafe;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use framelab_model::{Blob, Digest};
use tempfile::NamedTempFile;

use crate::Result;

/// A blob that a worker was told it need not send is younger than this, so `gc` can spare it.
pub(crate) const FRESH: Duration = Duration::from_secs(3600);

/// A blob that a store holds, sound or not.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stored {
    pub blob: Blob,
    pub bytes: u64,
    /// When it was stored, or last kept from `gc`.
    pub kept: SystemTime,
}

/// A whole blob as the store is to hold it.
pub(super) struct Draft {
    pub file: NamedTempFile,
    pub is_packed: bool,
    pub base: Option<Digest>,
    /// Otherwise one that another process has stored meanwhile stays.
    pub replaces: bool,
}

/// Sound blobs, each with the picture that it rests on.
pub(super) type Bases = HashMap<Blob, Option<Digest>>;

/// A picture is held as a PNG or packed. A failure to look is an error, and never "not there".
pub(super) trait Store: Send + Sync + RefUnwindSafe {
    /// Whether it holds files under zstd.
    fn is_compressed(&self) -> bool;

    /// Where a blob is, or would be.
    fn path(&self, blob: Blob) -> PathBuf;

    fn contains(&self, blob: Blob) -> Result<bool>;

    /// The stored bytes.
    fn open(&self, blob: Blob) -> Result<Option<Box<dyn Read>>>;

    /// Those of the blobs that it takes for sound, which it then keeps from `gc` for a while. It
    /// may have `is_sound` read one through. Their bases are not looked at.
    fn keep(&self, blobs: &[Blob], is_sound: &dyn Fn(Blob) -> bool) -> Result<Bases>;

    /// The picture that a stored one rests on. A damaged file names none.
    fn base_of(&self, picture: Digest) -> Result<Option<Digest>>;

    /// A reader has found it damaged, so `keep` must not go by what it knew.
    fn distrust(&self, blob: Blob);

    /// Gives a blob its name, whole or not at all.
    fn save(&self, blob: Blob, draft: Draft) -> Result<()>;

    fn list(&self) -> Result<Vec<Stored>>;

    /// Removes those that have not been kept since they were listed, and says which.
    fn remove(&self, listed: &[Stored]) -> Result<Vec<Blob>>;
}
