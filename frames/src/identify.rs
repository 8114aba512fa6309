//! Which picture a file holds. Nine frames in ten repeat an earlier one's bytes, and a new one is
//! checked by each side that it passes, so a process decodes the same bytes only once.

use std::num::NonZeroUsize;
use std::sync::{LazyLock, Mutex, PoisonError};

use framelab_model::Digest;
use lru::LruCache;
use sha2::Digest as _;

use crate::decode::{DecodeError, Rows};
use crate::picture::start_digest;

/// About 3 MB.
const MAX_REMEMBERED: NonZeroUsize = NonZeroUsize::new(25_000).unwrap();
/// Few enough to stay in the processor's cache.
const BAND_ROWS: u32 = 16;

/// Pictures' digests, by the digest of a file's bytes.
static KNOWN: LazyLock<Mutex<LruCache<Digest, Digest>>> =
    LazyLock::new(|| Mutex::new(LruCache::new(MAX_REMEMBERED)));

/// The [digest](crate::Picture::digest) of the picture in a file, if the whole file is sound.
pub fn identify(file: &[u8]) -> Result<Digest, DecodeError> {
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let bytes = Digest::of(file);
    if let Some(&picture) = known().get(&bytes) {
        return Ok(picture);
    }
    let picture = digest_rows(Rows::open(file)?)?;
    known().put(bytes, picture);
    Ok(picture)
}

fn digest_rows(mut rows: Rows<'_>) -> Result<Digest, DecodeError> {
    let mut hasher = start_digest(rows.size());
    let mut band = Vec::new();
    for _ in 0..rows.size().height.div_ceil(BAND_ROWS) {
        rows.read(BAND_ROWS, &mut band)?;
        hasher.update(band.as_flattened());
    }
    Ok(hasher.into())
}
