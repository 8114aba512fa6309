//! Pictures that are stored as their difference from another. A file gets its name only once its
//! base is sound, and a sound one is never replaced, so no picture can come to rest on itself.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use framelab_frames::{Packed, Picture, pack};
use framelab_model::{Blob, Digest};

use super::Blobs;
use crate::{Error, Result};

/// No picture rests on more. Workers keep to half of it, but cannot know how another stored a base.
const MAX_DEPTH: u32 = 64;

/// How many bases each picture rests on; none for one that is not sound.
pub(super) type Depths = HashMap<Digest, Option<u32>>;

impl Blobs {
    pub(super) fn packed_path(&self, digest: Digest) -> PathBuf {
        self.plain_path(Blob::picture(digest)).with_extension("flp")
    }

    /// The picture that a stored one rests on. A damaged file names none.
    pub(crate) fn base_of(&self, digest: Digest) -> Option<Digest> {
        Packed::open(&std::fs::read(self.packed_path(digest)).ok()?)
            .ok()?
            .base
    }

    /// As `keep`, for a picture and its bases. Its pixels were checked when it was stored, so a
    /// packed file's checksum is enough: decoding a playthrough would take longer than playing it.
    pub(super) fn keep_picture(&self, digest: Digest, depths: &mut Depths) -> Option<u32> {
        let (mut chain, mut next) = (Vec::new(), digest);
        let mut depth = loop {
            if let Some(&known) = depths.get(&next) {
                break known;
            }
            let path = self.packed_path(next);
            let Ok(file) = std::fs::read(&path) else {
                break self.keep_plain(Blob::picture(next)).then_some(0);
            };
            super::freshen(&path);
            match Packed::open(&file) {
                Ok(packed) if packed.digest == next && chain.len() <= MAX_DEPTH as usize => {
                    match packed.base {
                        Some(base) => chain.push(std::mem::replace(&mut next, base)),
                        None => break Some(0),
                    }
                }
                _ => break None,
            }
        };
        depths.insert(next, depth);
        for picture in chain.into_iter().rev() {
            depth = depth.map(|depth| depth + 1);
            depths.insert(picture, depth);
        }
        depth
    }

    /// The pixels of a packed file that should be the picture `digest`.
    pub(super) fn unpack(
        &self,
        file: &[u8],
        digest: Digest,
        depth: u32,
    ) -> Result<Arc<Picture>, String> {
        let packed = Packed::open(file).map_err(|error| error.to_string())?;
        let base = match packed.base {
            Some(_) if depth > MAX_DEPTH => return Err("it rests on too many others".into()),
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

    /// Checks a packed file that was sent, and gives the one to store.
    pub(super) fn admit_packed(&self, file: Vec<u8>, digest: Digest) -> Result<Vec<u8>, String> {
        let picture = self.unpack(&file, digest, 0)?;
        let base = Packed::open(&file).ok().and_then(|packed| packed.base);
        Ok(
            match base.map(|base| self.keep_picture(base, &mut Depths::new())) {
                None | Some(Some(..MAX_DEPTH)) => file,
                Some(_) => pack(&picture, digest, None),
            },
        )
    }

    /// Stores a packed file that has been checked.
    pub(super) fn store_packed(&self, file: tempfile::NamedTempFile, digest: Digest) -> Result<()> {
        let (path, blob) = (self.packed_path(digest), Blob::picture(digest));
        if self.contains(blob) {
            if self.keep(blob) {
                return Ok(());
            }
            let _ = std::fs::remove_file(self.path(blob));
        }
        match file.persist_noclobber(&path) {
            Err(failed) if !path.is_file() => Err(Error::io(&path)(failed.error)),
            _ => Ok(()),
        }
    }
}
