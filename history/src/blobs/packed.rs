//! Pictures that are stored as their difference from another. A file gets its name only once its
//! base is sound, and a sound one is never replaced, so no picture can come to rest on itself.

use std::collections::HashSet;
use std::iter;
use std::sync::Arc;

use framelab_frames::{Packed, Picture, pack};
use framelab_model::{Blob, Digest};

use super::Blobs;
use super::store::Bases;
use crate::{Error, Result};

/// No picture rests on more. Workers keep to half of it, but cannot know how another stored a base.
const MAX_DEPTH: usize = 64;

/// Some sound blobs, and all that they rest on.
pub(super) struct Chains(Bases);

impl Chains {
    /// A blob and then its bases, as far as they are sound.
    pub fn of(&self, blob: Blob) -> impl Iterator<Item = Blob> {
        let base = |blob: &Blob| self.0.get(blob).copied().flatten().map(Blob::picture);
        iter::successors(Some(blob), base).take(MAX_DEPTH + 2)
    }

    /// How many bases a blob rests on. None unless they are all sound, and it is too.
    pub fn depth(&self, blob: Blob) -> Option<usize> {
        let (depth, last) = self.of(blob).enumerate().last()?;
        (self.0.get(&last) == Some(&None)).then_some(depth)
    }
}

impl Blobs {
    /// The picture that a stored one rests on. A damaged file names none.
    pub(crate) fn base_of(&self, digest: Digest) -> Result<Option<Digest>> {
        self.store.base_of(digest)
    }

    /// Finds which of some blobs and of their bases are sound, and keeps those from `gc` for a while.
    pub(super) fn keep(&self, blobs: &[Blob]) -> Result<Chains> {
        let is_sound = |blob| {
            let warn = |error: &Error| tracing::warn!("{}", error.in_full());
            self.check(blob).inspect_err(warn).is_ok()
        };
        let (mut all, mut asked, mut next) = (Bases::new(), HashSet::new(), blobs.to_vec());
        loop {
            next.retain(|&blob| asked.insert(blob));
            if next.is_empty() {
                return Ok(Chains(all));
            }
            let kept = self.store.keep(&next, &is_sound)?;
            next = kept
                .values()
                .flatten()
                .copied()
                .map(Blob::picture)
                .collect();
            all.extend(kept);
        }
    }

    /// The pixels of a stored packed file.
    pub(super) fn unpack_stored(
        &self,
        file: &[u8],
        digest: Digest,
        depth: u32,
    ) -> Result<Arc<Picture>> {
        let unpacked = self.unless_outage(|| Ok(self.unpack(file, digest, depth)))?;
        unpacked.map_err(|reason| self.damaged(Blob::picture(digest), reason))
    }

    /// The pixels of a packed file that should be the picture `digest`.
    fn unpack(&self, file: &[u8], digest: Digest, depth: u32) -> Result<Arc<Picture>, String> {
        let packed = Packed::open(file).map_err(|error| error.to_string())?;
        let base = match packed.base {
            Some(_) if depth as usize > MAX_DEPTH => {
                return Err("it rests on too many others".into());
            }
            Some(base) => Some(self.base(base, depth + 1).map_err(|_| {
                format!("it rests on the picture {base}, which is lost or damaged")
            })?),
            None => None,
        };
        let picture = Arc::new(
            packed
                .unpack(base.as_deref())
                .map_err(|error| error.to_string())?,
        );
        if packed.digest != digest || picture.digest() != digest {
            return Err("its pixels have another digest".into());
        }
        self.unpacked.put(digest, Arc::clone(&picture));
        Ok(picture)
    }

    /// Pictures are mostly read in the order in which they were played.
    fn base(&self, digest: Digest, depth: u32) -> Result<Arc<Picture>> {
        match self.unpacked.get(&digest) {
            Some(picture) => Ok(picture),
            None => self.picture_at(digest, depth),
        }
    }

    /// Checks a packed file that was sent, and gives the one to store, or what is wrong with it.
    pub(super) fn admit_packed(
        &self,
        file: Vec<u8>,
        digest: Digest,
    ) -> Result<Result<Vec<u8>, String>> {
        let picture = match self.unless_outage(|| Ok(self.unpack(&file, digest, 0)))? {
            Ok(picture) => picture,
            Err(reason) => return Ok(Err(reason)),
        };
        Ok(Ok(match self.can_rest_on(Packed::base_in(&file))? {
            true => file,
            false => pack(&picture, digest, None),
        }))
    }

    pub(super) fn can_rest_on(&self, base: Option<Digest>) -> Result<bool> {
        let Some(base) = base.map(Blob::picture) else {
            return Ok(true);
        };
        Ok(self
            .keep(&[base])?
            .depth(base)
            .is_some_and(|it| it < MAX_DEPTH))
    }
}
