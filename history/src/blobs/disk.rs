//! Blobs as files in the lab's folder. A file's time says when it was last kept from `gc`.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use framelab_frames::Packed;
use framelab_model::{Blob, BlobKind, Digest};
use walkdir::WalkDir;

use super::store::{Bases, Draft, FRESH, Store, Stored};
use crate::cache::Cache;
use crate::{Error, Result};

pub(crate) struct Disk {
    dir: PathBuf,
    /// The size and time of each file when this process last found it sound.
    sound: Cache<Blob, (u64, SystemTime), 100_000>,
}

/// The folder of all blobs of a kind.
pub(super) fn folder(kind: BlobKind) -> &'static str {
    match kind {
        BlobKind::Picture => "pictures",
        BlobKind::File => "files",
    }
}

/// Where a blob is within a store, but for its extension.
pub(super) fn name(blob: Blob) -> String {
    let digest = blob.digest.to_string();
    format!("{}/{}/{digest}", folder(blob.kind), &digest[..2])
}

impl Disk {
    pub fn new(dir: &Path) -> Self {
        Self {
            dir: dir.to_owned(),
            sound: Cache::default(),
        }
    }

    /// Every file that is where a blob belongs.
    pub fn walk(&self) -> impl Iterator<Item = Result<Stored>> {
        let kinds = [BlobKind::Picture, BlobKind::File].into_iter();
        kinds
            .map(|kind| (kind, self.dir.join(folder(kind))))
            .filter(|(_, folder)| folder.exists())
            .flat_map(move |(kind, folder)| {
                let entries = WalkDir::new(&folder).min_depth(2).max_depth(2);
                entries.into_iter().filter_map(move |entry| match entry {
                    Err(error) => Some(Err(Error::io(&folder)(error.into()))),
                    Ok(entry) => {
                        let digest = entry.path().file_stem()?.to_str()?.parse().ok()?;
                        let blob = Blob { kind, digest };
                        let (bytes, kept) = stamp(entry.path())?;
                        (self.path(blob) == entry.path()).then_some(Ok(Stored {
                            blob,
                            bytes,
                            kept,
                        }))
                    }
                })
            })
    }

    fn plain_path(&self, blob: Blob) -> PathBuf {
        let extension = match blob.kind {
            BlobKind::Picture => "png",
            BlobKind::File => "zst",
        };
        self.dir.join(format!("{}.{extension}", name(blob)))
    }

    fn packed_path(&self, picture: Digest) -> PathBuf {
        self.dir.join(name(Blob::picture(picture)) + ".flp")
    }

    fn keep_one(&self, blob: Blob, is_sound: &dyn Fn(Blob) -> bool) -> Option<Option<Digest>> {
        let path = self.plain_path(blob);
        let Some(found) = stamp(&path) else {
            // Its pixels were checked when it was stored, so a packed file's checksum is enough:
            // decoding a playthrough would take longer than playing it.
            let path = (blob.kind == BlobKind::Picture).then(|| self.packed_path(blob.digest))?;
            let file = fs::read(&path).ok()?;
            let packed = Packed::open(&file).ok()?;
            freshen(&path, stamp(&path)?.1);
            return (packed.digest == blob.digest).then_some(packed.base);
        };
        let is_known = self.sound.get(&blob) == Some(found);
        if !is_known && !is_sound(blob) {
            return None;
        }
        if freshen(&path, found.1) || !is_known {
            self.sound.put(blob, stamp(&path)?);
        }
        Some(None)
    }
}

impl Store for Disk {
    fn is_compressed(&self) -> bool {
        true
    }

    fn path(&self, blob: Blob) -> PathBuf {
        let plain = self.plain_path(blob);
        let packed = (blob.kind == BlobKind::Picture && !plain.is_file())
            .then(|| self.packed_path(blob.digest));
        packed.filter(|path| path.is_file()).unwrap_or(plain)
    }

    fn contains(&self, blob: Blob) -> Result<bool> {
        Ok(self.path(blob).is_file())
    }

    fn open(&self, blob: Blob) -> Result<Option<Box<dyn Read>>> {
        let path = self.path(blob);
        let file = if_there(File::open(&path)).map_err(Error::io(&path))?;
        Ok(file.map(|file| Box::new(file) as Box<dyn Read>))
    }

    fn keep(&self, blobs: &[Blob], is_sound: &dyn Fn(Blob) -> bool) -> Result<Bases> {
        let kept = |&blob: &Blob| Some((blob, self.keep_one(blob, is_sound)?));
        Ok(blobs.iter().filter_map(kept).collect())
    }

    fn base_of(&self, picture: Digest) -> Result<Option<Digest>> {
        let path = self.packed_path(picture);
        let file = if_there(fs::read(&path)).map_err(Error::io(&path))?;
        Ok(file.and_then(|file| Packed::open(&file).ok()?.base))
    }

    fn distrust(&self, blob: Blob) {
        self.sound.remove(&blob);
    }

    fn save(&self, blob: Blob, draft: Draft) -> Result<()> {
        let (plain, packed) = (self.plain_path(blob), self.packed_path(blob.digest));
        (draft.file.as_file().sync_data())
            .and_then(|()| plain.parent().map_or(Ok(()), fs::create_dir_all))
            .map_err(Error::io(&plain))?;
        if draft.is_packed {
            if draft.replaces {
                let _ = (fs::remove_file(&plain), fs::remove_file(&packed));
            }
            return match draft.file.persist_noclobber(&packed) {
                Err(failed) if !packed.is_file() => Err(Error::io(&packed)(failed.error)),
                _ => Ok(()),
            };
        }
        let saved = draft.file.persist(&plain);
        saved.map_err(|failed| Error::io(&plain)(failed.error))?;
        if blob.kind == BlobKind::Picture {
            let _ = fs::remove_file(packed);
        }
        if let Some(stamp) = stamp(&plain) {
            self.sound.put(blob, stamp);
        }
        Ok(())
    }

    fn list(&self) -> Result<Vec<Stored>> {
        self.walk().collect()
    }

    fn remove(&self, listed: &[Stored]) -> Result<Vec<Blob>> {
        let mut removed = Vec::new();
        for stored in listed {
            let path = self.path(stored.blob);
            if stamp(&path).is_none_or(|(_, kept)| kept == stored.kept) {
                if_there(fs::remove_file(&path)).map_err(Error::io(&path))?;
                removed.push(stored.blob);
            }
        }
        Ok(removed)
    }
}

pub(super) fn if_there<T>(opened: io::Result<T>) -> io::Result<Option<T>> {
    match opened {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Keeps a file from `gc` for a while, and says whether that has changed its time.
fn freshen(path: &Path, kept: SystemTime) -> bool {
    let touch = |file: File| file.set_modified(SystemTime::now());
    kept.elapsed().is_ok_and(|age| age > FRESH) && File::open(path).and_then(touch).is_ok()
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}
