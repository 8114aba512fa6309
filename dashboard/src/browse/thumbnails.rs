//! Pictures that the server makes: a limit on how many at once, and a cache of the small ones.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Bytes;
use framelab_frames::Picture;
use framelab_history::Lab;
use framelab_model::{Digest, Rect, Size};
use lru::LruCache;
use tokio::sync::Semaphore;

use crate::web::{Problem, Site};

const MAX_CACHED_BYTES: usize = 16 << 20;
/// A page asks for dozens of pictures at once, and they must not hold up other pages.
const DECODED_AT_ONCE: usize = 2;
const LARGE_PIXELS: u64 = 4 << 20;

/// How a thumbnail is made from a picture.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Reduction {
    Width(u32),
    Crop(Rect),
}

impl Reduction {
    fn apply(self, picture: &Picture) -> Picture {
        match self {
            Self::Width(width) => framelab_frames::thumbnail(picture, width),
            Self::Crop(rect) => {
                let picture = picture.visible();
                let full = picture.size();
                let (width, height) = (rect.width.min(full.width), rect.height.min(full.height));
                let (left, top) = (
                    rect.x.min(full.width - width),
                    rect.y.min(full.height - height),
                );
                let pixel = |x, y| picture.get(left + x, top + y).unwrap_or_default();
                Picture::from_fn(Size { width, height }, pixel)
            }
        }
    }
}

type Key = (Digest, Reduction);

/// The PNG files that were used last, up to [`MAX_CACHED_BYTES`] in all.
struct Files {
    files: LruCache<Key, Bytes>,
    bytes: usize,
}

impl Files {
    fn put(&mut self, key: Key, png: Bytes) {
        self.bytes += png.len();
        self.bytes -= self.files.put(key, png).map_or(0, |old| old.len());
        while self.bytes > MAX_CACHED_BYTES
            && let Some((_, oldest)) = self.files.pop_lru()
        {
            self.bytes -= oldest.len();
        }
    }
}

pub(super) struct ThumbnailCache {
    decoders: Arc<Semaphore>,
    files: Mutex<Files>,
}

impl Default for ThumbnailCache {
    fn default() -> Self {
        Self {
            decoders: Arc::new(Semaphore::new(DECODED_AT_ONCE)),
            files: Mutex::new(Files {
                files: LruCache::unbounded(),
                bytes: 0,
            }),
        }
    }
}

impl ThumbnailCache {
    /// Makes a PNG file once a decoder is free, and does not keep it.
    pub async fn render(
        &self,
        site: &Site,
        work: impl FnOnce(&Lab) -> Result<Vec<u8>, Problem> + Send + 'static,
    ) -> Result<Bytes, Problem> {
        self.render_with(1, site, work).await
    }

    /// The same, from two pictures. Large ones take the place of every decoder.
    pub async fn render_pair(
        &self,
        site: &Site,
        pair: [Digest; 2],
        work: impl FnOnce(&Lab) -> Result<Vec<u8>, Problem> + Send + 'static,
    ) -> Result<Bytes, Problem> {
        let sizes = site
            .lab(move |lab| Ok(pair.map(|it| lab.blobs().picture_size(it))))
            .await?;
        let mut sizes = sizes.into_iter().flatten().flatten();
        let is_large = sizes.any(|it| u64::from(it.width) * u64::from(it.height) > LARGE_PIXELS);
        self.render_with(if is_large { DECODED_AT_ONCE } else { 1 }, site, work)
            .await
    }

    async fn render_with(
        &self,
        decoders: usize,
        site: &Site,
        work: impl FnOnce(&Lab) -> Result<Vec<u8>, Problem> + Send + 'static,
    ) -> Result<Bytes, Problem> {
        let permit = self
            .decoders
            .clone()
            .acquire_many_owned(decoders as u32)
            .await;
        // The work holds it, since that goes on if its client leaves.
        let work = move |lab: &Lab| {
            let _permit = permit;
            work(lab)
        };
        site.lab(work).await.map(Bytes::from)
    }

    pub async fn thumbnail(
        &self,
        site: &Site,
        picture: Digest,
        reduction: Reduction,
    ) -> Result<Bytes, Problem> {
        if let Some(png) = self.files().files.get(&(picture, reduction)) {
            return Ok(png.clone());
        }
        let reduce = move |lab: &Lab| Ok(reduction.apply(&lab.blobs().picture(picture)?).to_png());
        let png = self.render(site, reduce).await?;
        self.files().put((picture, reduction), png.clone());
        Ok(png)
    }

    fn files(&self) -> MutexGuard<'_, Files> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_picture_whose_client_has_left_still_counts_until_it_is_drawn() {
        let folder = tempfile::tempdir().unwrap();
        let (lab, origin) = (
            Lab::create(&folder).unwrap(),
            "http://localhost".parse().unwrap(),
        );
        let site = Site::new(lab, Default::default(), origin).unwrap();
        let cache = ThumbnailCache::default();
        let (begin, begun) = tokio::sync::oneshot::channel();
        let (_end, ended) = std::sync::mpsc::channel();
        let draw = move |_: &Lab| {
            begin.send(()).unwrap();
            Ok(ended.recv().unwrap_or_default())
        };
        tokio::select! {
            _ = cache.render(&site, draw) => panic!("it was drawn at once"),
            _ = begun => {}
        }
        assert_eq!(cache.decoders.available_permits(), DECODED_AT_ONCE - 1);
    }

    #[test]
    fn a_full_cache_drops_only_what_was_used_longest_ago() {
        let cache = ThumbnailCache::default();
        let mut kept = cache.files();
        let key = |width| (Digest::of(b"picture"), Reduction::Width(width));
        let half = Bytes::from(vec![0; MAX_CACHED_BYTES / 2]);
        // Two requests may make the same thumbnail at once.
        for width in [1, 2, 2] {
            kept.put(key(width), half.clone());
        }
        assert!(kept.files.get(&key(1)).is_some());
        kept.put(key(3), half);
        let is_kept = [1, 2, 3].map(|width| kept.files.contains(&key(width)));
        assert_eq!(is_kept, [true, false, true]);
    }
}
