//! The stored pictures and texts, as `judge` looks at them.

use std::collections::HashMap;
use std::sync::Mutex;
use std::thread;

use framelab_judge::Evidence;
use framelab_model::{Difference, Digest, Threshold};

use crate::lab::lock;
use crate::{Lab, Result};

const MOST_MEASUREMENTS: usize = 20_000;

/// Pairs of pictures that have been measured. Most frames repeat, within a case and between cases.
#[derive(Default)]
pub(crate) struct Measurements(Mutex<HashMap<[Digest; 3], Difference>>);

impl Evidence for Lab {
    fn difference(&self, old: Digest, new: Digest, threshold: &Threshold) -> Option<Difference> {
        let known = &self.caches().measurements.0;
        let key = [old, new, Digest::of_json(threshold)];
        if let Some(difference) = lock(known).get(&key) {
            return Some(difference.clone());
        }
        // Other writes wait for this, so the two are decoded side by side.
        let decode = |digest| reported(self.blobs().picture(digest));
        let (old, new) = thread::scope(|scope| {
            let helper = thread::Builder::new().spawn_scoped(scope, || decode(old));
            let new = decode(new);
            match helper {
                Ok(helper) => (helper.join().ok().flatten(), new),
                Err(_) => (decode(old), new),
            }
        });
        let difference = framelab_frames::measure(&old?, &new?, threshold);
        let mut known = lock(known);
        if known.len() >= MOST_MEASUREMENTS {
            known.clear();
        }
        known.insert(key, difference.clone());
        Some(difference)
    }

    fn text(&self, digest: Digest) -> Option<String> {
        reported(self.blobs().text(digest))
    }
}

fn reported<T>(read: Result<T>) -> Option<T> {
    read.inspect_err(|error| tracing::warn!("{}", error.in_full()))
        .ok()
}
