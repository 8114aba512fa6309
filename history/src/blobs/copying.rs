//! Copying blobs from one store to another. A packed picture stays packed.

use std::collections::HashSet;
use std::fs;

use framelab_frames::Packed;
use framelab_model::{Blob, BlobKind};
use rayon::prelude::*;

use super::{Blobs, check_png};
use crate::{Error, Result};

/// A copy mostly waits for a bucket or a disk.
const COPIES_AT_ONCE: usize = 8;

impl Blobs {
    /// Copies what `to` lacks, and gives the blobs that are too damaged for that. Bases go first, so
    /// an interrupted copy holds nothing that it cannot read. It keeps no original from `gc`.
    pub(crate) fn copy_all(&self, blobs: &[Blob], to: &Self) -> Result<Vec<Blob>> {
        let mut waiting = Vec::new();
        for blob in to.try_missing(blobs)? {
            let base = (blob.kind == BlobKind::Picture).then(|| self.base_of(blob.digest));
            waiting.push((blob, base.transpose()?.flatten().map(Blob::picture)));
        }
        let mut held: HashSet<Blob> = blobs.iter().copied().collect();
        for (blob, _) in &waiting {
            held.remove(blob);
        }
        let threads = rayon::ThreadPoolBuilder::new().num_threads(COPIES_AT_ONCE);
        let threads = threads.build().map_err(std::io::Error::other);
        let threads = threads.map_err(Error::io(&self.dir))?;
        let copy = |(blob, _)| match self.unless_outage(|| Ok(self.copy_one(blob, to))) {
            Ok(Ok(())) => Some(Ok(blob)),
            Ok(Err(Error::Damaged { .. } | Error::NotFound(_))) => None,
            Ok(Err(error)) | Err(error) => Some(Err(error)),
        };
        loop {
            let is_ready = |it: &mut (Blob, Option<Blob>)| it.1.is_none_or(|it| held.contains(&it));
            let ready = Vec::from_iter(waiting.extract_if(.., is_ready));
            if ready.is_empty() {
                return Ok(blobs
                    .iter()
                    .copied()
                    .filter(|it| !held.contains(it))
                    .collect());
            }
            let copied = || {
                ready
                    .into_par_iter()
                    .filter_map(copy)
                    .collect::<Result<Vec<_>>>()
            };
            held.extend(threads.install(copied)?);
        }
    }

    /// The copy is read back, since the original may go next.
    fn copy_one(&self, blob: Blob, to: &Self) -> Result<()> {
        let is_faithful = if blob.kind == BlobKind::File {
            let damaged = |reason| self.damaged(blob, reason);
            to.put_content(blob, &mut self.content(blob)?, damaged)?;
            to.unless_outage(|| Ok(to.check(blob).is_ok()))?
        } else {
            let bytes = self.unchecked_picture(blob)?;
            let checked = match Packed::is_packed(&bytes) {
                true => Packed::open(&bytes).map(drop).map_err(|it| it.to_string()),
                false => check_png(&bytes, blob.digest),
            };
            checked.map_err(|reason| self.damaged(blob, reason))?;
            to.save_picture(blob, &bytes)?;
            to.unless_outage(|| Ok(to.unchecked_picture(blob).is_ok_and(|copy| copy == bytes)))?
        };
        if is_faithful {
            return Ok(());
        }
        to.store.distrust(blob);
        let unfaithful = std::io::Error::other("it does not give back what was stored");
        Err(Error::io(&to.path(blob))(unfaithful))
    }

    /// Copies every blob into the folder of another lab. From a disk, damaged ones go too.
    pub(crate) fn back_up(&self, dir: &std::path::Path) -> Result<()> {
        let blobs = Vec::from_iter(self.stored()?.iter().map(|it| it.blob));
        if self.bucket.is_some() {
            return self.copy_all(&blobs, &Self::new(dir, None)).map(drop);
        }
        for blob in blobs {
            let from = self.path(blob);
            let copy = dir.join(from.strip_prefix(&self.dir).unwrap_or(&from));
            copy.parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::copy(&from, &copy))
                .map_err(Error::io(&copy))?;
        }
        Ok(())
    }
}
