//! The stored pictures and texts, as `judge` looks at them.

use framelab_judge::Evidence;
use framelab_judge::log::Detection;
use framelab_model::{Difference, Digest, Threshold};

use crate::cache::Cache;
use crate::{Lab, Result};

/// What has been measured. Most frames repeat, within a case and between cases.
#[derive(Default)]
pub(crate) struct Measurements {
    differences: Cache<[Digest; 3], Difference, 20_000>,
    lines: Cache<Digest, usize, 20_000>,
    detections: Cache<Digest, Option<Detection>, 20_000>,
}

impl Evidence for Lab {
    fn difference(&self, old: Digest, new: Digest, threshold: &Threshold) -> Option<Difference> {
        let key = [old, new, Digest::of_json(threshold)];
        let decode = |digest| self.blobs().picture(digest);
        reported(self.caches().measurements.differences.get_or_make(key, || {
            let (old, new) = rayon::join(|| decode(old), || decode(new));
            Ok(framelab_frames::measure(&old?, &new?, threshold))
        }))
    }

    fn text(&self, digest: Digest) -> Option<String> {
        reported(self.blobs().text(digest))
    }

    fn lines(&self, digest: Digest) -> Option<usize> {
        let count = || Ok(self.blobs().text(digest)?.lines().count());
        reported(self.caches().measurements.lines.get_or_make(digest, count))
    }

    fn detection(&self, log: Digest) -> Option<Detection> {
        let read = || Ok(Detection::of(&self.blobs().text(log)?));
        reported(self.caches().measurements.detections.get_or_make(log, read))?
    }
}

fn reported<T>(read: Result<T>) -> Option<T> {
    read.inspect_err(|error| tracing::warn!("{}", error.in_full()))
        .ok()
}
