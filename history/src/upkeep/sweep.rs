//! Removing blobs in an order that a kill cannot make harmful.

use std::collections::HashMap;

use framelab_model::{Blob, BlobKind};

use crate::blobs::Stored;
use crate::{Blobs, Result};

/// Removes those of the `stored` blobs that are free, and says which. A picture goes only after all
/// that rest on it, so none is ever left without its base. A dry run removes nothing.
pub(super) fn remove(
    blobs: &Blobs,
    stored: &[Stored],
    is_free: impl Fn(&Stored) -> bool,
    is_dry: bool,
) -> Result<Vec<Blob>> {
    let mut free: Vec<Stored> = stored.iter().copied().filter(is_free).collect();
    let (mut bases, mut dependents) = (HashMap::new(), HashMap::<Blob, u32>::new());
    let is_picture = |it: &&Stored| it.blob.kind == BlobKind::Picture;
    if free.iter().any(|it| is_picture(&it)) {
        for picture in stored.iter().filter(is_picture) {
            if let Some(base) = blobs.base_of(picture.blob.digest)?.map(Blob::picture) {
                bases.insert(picture.blob, base);
                *dependents.entry(base).or_default() += 1;
            }
        }
    }
    let mut removed = Vec::new();
    loop {
        let is_leaf = |it: &mut Stored| dependents.get(&it.blob).is_none_or(|&count| count == 0);
        let leaves: Vec<Stored> = free.extract_if(.., is_leaf).collect();
        if leaves.is_empty() {
            return Ok(removed);
        }
        let gone = match is_dry {
            true => leaves.iter().map(|it| it.blob).collect(),
            false => blobs.remove(&leaves)?,
        };
        for base in gone.iter().filter_map(|blob| bases.get(blob)) {
            dependents.entry(*base).and_modify(|count| *count -= 1);
        }
        removed.extend(gone);
    }
}
