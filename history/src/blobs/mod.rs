//! Files stored by digest: pictures as plain PNG or packed, and everything else under zstd. A blob
//! is checked before it gets its name, so no crash or full disk can leave a wrong one.

mod packed;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use framelab_frames::{DecodeError, Packed, Picture, identify};
use framelab_model::{Blob, BlobKind, Digest};
use sha2::{Digest as _, Sha256};
use tempfile::NamedTempFile;
use walkdir::WalkDir;

use crate::cache::Cache;
use crate::{Error, Result};

/// The most that is read into memory at once: a picture's file, a log, a tree.
const MAX_IN_MEMORY: u64 = 256 << 20;
/// A blob that a worker was told it need not send is younger than this, so `gc` can spare it.
pub(crate) const FRESH: Duration = Duration::from_secs(3600);

/// A lab's blobs.
pub struct Blobs {
    dir: PathBuf,
    /// The size and time of each file when this process last found it sound.
    sound: Cache<Blob, (u64, SystemTime), 100_000>,
    unpacked: Cache<Digest, Arc<Picture>, 16>,
}

impl Blobs {
    pub(crate) fn new(dir: &Path) -> Self {
        Self {
            dir: dir.to_owned(),
            sound: Cache::default(),
            unpacked: Cache::default(),
        }
    }

    /// The folder of all blobs of a kind.
    pub(crate) fn folder(&self, kind: BlobKind) -> PathBuf {
        self.dir.join(match kind {
            BlobKind::Picture => "pictures",
            BlobKind::File => "files",
        })
    }

    /// Every file that is where a blob belongs.
    pub(crate) fn stored(&self) -> impl Iterator<Item = Result<(Blob, fs::Metadata)>> {
        let kinds = [BlobKind::Picture, BlobKind::File].into_iter();
        kinds
            .filter(|&kind| self.folder(kind).exists())
            .flat_map(move |kind| {
                let entries = WalkDir::new(self.folder(kind)).min_depth(2).max_depth(2);
                entries.into_iter().filter_map(move |entry| match entry {
                    Err(error) => Some(Err(Error::io(&self.folder(kind))(error.into()))),
                    Ok(entry) => {
                        let digest = entry.path().file_stem()?.to_str()?.parse().ok()?;
                        let blob =
                            Some(Blob { kind, digest }).filter(|&it| self.path(it) == entry.path());
                        blob.zip(entry.metadata().ok()).map(Ok)
                    }
                })
            })
    }

    /// Where files wait until they are whole.
    pub(crate) fn incoming(&self) -> PathBuf {
        self.dir.join("incoming")
    }

    /// Where a blob is, or would be.
    pub fn path(&self, blob: Blob) -> PathBuf {
        let packed = (blob.kind == BlobKind::Picture).then(|| self.packed_path(blob.digest));
        packed
            .filter(|path| path.is_file())
            .unwrap_or_else(|| self.plain_path(blob))
    }

    fn plain_path(&self, blob: Blob) -> PathBuf {
        let digest = blob.digest.to_string();
        let extension = match blob.kind {
            BlobKind::Picture => "png",
            BlobKind::File => "zst",
        };
        self.folder(blob.kind)
            .join(&digest[..2])
            .join(format!("{digest}.{extension}"))
    }

    /// Whether there is a file for it, sound or not.
    pub fn contains(&self, blob: Blob) -> bool {
        self.path(blob).is_file()
    }

    /// Which of these should be sent: the absent and the damaged.
    pub fn missing(&self, blobs: &[Blob]) -> Vec<Blob> {
        let mut depths = packed::Depths::new();
        let is_missing = |blob: &Blob| match blob.kind {
            BlobKind::Picture => self.keep_picture(blob.digest, &mut depths).is_none(),
            BlobKind::File => !self.keep_plain(*blob),
        };
        blobs.iter().copied().filter(is_missing).collect()
    }

    /// Whether a blob is there and sound; if so it is kept from `gc` for a while.
    fn keep(&self, blob: Blob) -> bool {
        self.missing(&[blob]).is_empty()
    }

    fn keep_plain(&self, blob: Blob) -> bool {
        let path = self.plain_path(blob);
        let Some((size, modified)) = stamp(&path) else {
            return false;
        };
        let is_known = self.sound.get(&blob) == Some((size, modified));
        if !is_known && let Err(error) = self.check(blob) {
            tracing::warn!("{}", error.in_full());
            return false;
        }
        freshen(&path);
        self.remember(blob, &path)
    }

    fn remember(&self, blob: Blob, path: &Path) -> bool {
        stamp(path)
            .map(|stamp| self.sound.put(blob, stamp))
            .is_some()
    }

    /// Reads a blob through, and says what is wrong with it.
    pub fn check(&self, blob: Blob) -> Result<()> {
        if blob.kind == BlobKind::Picture && self.packed_path(blob.digest).is_file() {
            return self.picture_at(blob.digest, 0).map(drop);
        }
        self.copy_to(blob, &mut io::sink()).map(drop)
    }

    /// A stored picture's pixels.
    pub fn picture(&self, digest: Digest) -> Result<Picture> {
        self.picture_at(digest, 0).map(Arc::unwrap_or_clone)
    }

    /// `depth` pictures that are being read rest on it.
    fn picture_at(&self, digest: Digest, depth: u32) -> Result<Arc<Picture>> {
        let blob = Blob::picture(digest);
        let bytes = self.unchecked_picture(blob)?;
        let picture = match Packed::is_packed(&bytes) {
            true => self.unpack(&bytes, digest, depth),
            false => decode(&bytes, digest).map(Arc::new),
        };
        picture.map_err(|reason| self.damaged(blob, reason))
    }

    fn unchecked_picture(&self, blob: Blob) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(blob)?
            .take(MAX_IN_MEMORY)
            .read_to_end(&mut bytes)
            .map_err(Error::io(&self.path(blob)))?;
        Ok(bytes)
    }

    /// A blob's bytes, checked: for a picture, its PNG file.
    pub fn read(&self, blob: Blob) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.copy_at_most(blob, &mut bytes, MAX_IN_MEMORY)?;
        Ok(bytes)
    }

    /// A stored log, or other text.
    pub fn text(&self, digest: Digest) -> Result<String> {
        let bytes = self.read(Blob::file(digest))?;
        Ok(String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
    }

    /// Streams a blob. Damage shows as an error at the end, after bytes have been written.
    pub fn copy_to(&self, blob: Blob, to: &mut dyn Write) -> Result<u64> {
        self.copy_at_most(blob, to, u64::MAX)
    }

    fn copy_at_most(&self, blob: Blob, to: &mut dyn Write, most: u64) -> Result<u64> {
        let not_written = |source| Error::Io {
            path: format!("the copy of {blob}").into(),
            source,
        };
        if blob.kind == BlobKind::Picture {
            let bytes = self.unchecked_picture(blob)?;
            let png = match Packed::is_packed(&bytes) {
                true => self.unpack(&bytes, blob.digest, 0).map(|it| it.to_png()),
                false => check_png(&bytes, blob.digest).map(|()| bytes),
            };
            let bytes = png.map_err(|reason| self.damaged(blob, reason))?;
            return to
                .write_all(&bytes)
                .map(|()| bytes.len() as u64)
                .map_err(not_written);
        }
        let decoder = zstd::Decoder::new(self.open(blob)?).map_err(Error::io(&self.path(blob)))?;
        match copy_hashed(&mut decoder.take(most), to) {
            Ok((digest, size)) if digest == blob.digest => Ok(size),
            Ok((_, size)) if size == most => Err(Error::Invalid(format!(
                "the {blob} is larger than {} MiB, too large to show",
                most >> 20
            ))),
            Ok(_) => Err(self.damaged(blob, "its content has another digest".into())),
            Err(CopyError::Read(error)) => Err(self.damaged(blob, error.to_string())),
            Err(CopyError::Write(error)) => Err(not_written(error)),
        }
    }

    fn open(&self, blob: Blob) -> Result<File> {
        let path = self.path(blob);
        File::open(&path).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::NotFound(format!("the lab has no {blob}")),
            _ => Error::io(&path)(error),
        })
    }

    fn damaged(&self, blob: Blob, reason: String) -> Error {
        self.sound.remove(&blob);
        Error::Damaged { blob, reason }
    }

    /// Stores bytes as a file blob.
    pub fn add(&self, bytes: &[u8]) -> Result<Digest> {
        let blob = Blob::file(Digest::of(bytes));
        if !self.keep(blob) {
            self.put(blob, &mut &*bytes)?;
        }
        Ok(blob.digest)
    }

    /// Stores a picture.
    pub fn add_picture(&self, picture: &Picture) -> Result<Digest> {
        let blob = Blob::picture(picture.digest());
        if !self.keep(blob) {
            self.put(blob, &mut picture.to_png().as_slice())?;
        }
        Ok(blob.digest)
    }

    /// Stores a file's content as a blob, if it matches the digest.
    pub fn put_file(&self, blob: Blob, path: &Path) -> Result<()> {
        self.put(blob, &mut File::open(path).map_err(Error::io(path))?)
    }

    /// Stores a stream as a blob, if it matches the digest. It replaces a damaged one.
    pub fn put(&self, blob: Blob, from: &mut dyn Read) -> Result<()> {
        let incoming = self.incoming();
        fs::create_dir_all(&incoming).map_err(Error::io(&incoming))?;
        let mut file = new_file(&incoming).map_err(Error::io(&incoming))?;
        let refused =
            |reason: String| Error::Invalid(format!("what was sent is not the {blob}: {reason}"));
        let mut is_packed = false;
        match blob.kind {
            BlobKind::Picture => {
                let mut bytes = Vec::new();
                from.take(MAX_IN_MEMORY)
                    .read_to_end(&mut bytes)
                    .map_err(|error| refused(error.to_string()))?;
                is_packed = Packed::is_packed(&bytes);
                match is_packed {
                    true => bytes = self.admit_packed(bytes, blob.digest).map_err(refused)?,
                    false => check_png(&bytes, blob.digest).map_err(refused)?,
                }
                file.write_all(&bytes).map_err(Error::io(&incoming))?;
            }
            BlobKind::File => {
                let mut encoder =
                    zstd::Encoder::new(file.as_file_mut(), 1).map_err(Error::io(&incoming))?;
                match copy_hashed(from, &mut encoder) {
                    Ok((digest, _)) if digest == blob.digest => {
                        encoder.finish().map_err(Error::io(&incoming))?
                    }
                    Ok((digest, _)) => return Err(refused(format!("its digest is {digest}"))),
                    Err(CopyError::Read(error)) => return Err(refused(error.to_string())),
                    Err(CopyError::Write(error)) => return Err(Error::io(&incoming)(error)),
                };
            }
        }
        let path = self.plain_path(blob);
        file.as_file()
            .sync_data()
            .and_then(|()| path.parent().map_or(Ok(()), fs::create_dir_all))
            .map_err(Error::io(&path))?;
        if is_packed {
            return self.store_packed(file, blob.digest);
        }
        file.persist(&path)
            .map_err(|failed| Error::io(&path)(failed.error))?;
        if blob.kind == BlobKind::Picture {
            let _ = fs::remove_file(self.packed_path(blob.digest));
        }
        self.remember(blob, &path);
        Ok(())
    }
}

/// A temporary file that is as readable as any other the user makes.
fn new_file(dir: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().make_in(dir, |path| File::create_new(path))
}

/// Keeps a file from `gc` for a while.
fn freshen(path: &Path) {
    if stamp(path).is_some_and(|(_, modified)| modified.elapsed().is_ok_and(|age| age > FRESH)) {
        let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
    }
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

fn decode(bytes: &[u8], digest: Digest) -> Result<Picture, String> {
    read_png(bytes, digest, Picture::decode, Picture::digest)
}

/// As [`decode`], for less work where the pixels are not wanted.
fn check_png(bytes: &[u8], digest: Digest) -> Result<(), String> {
    read_png(bytes, digest, identify, |found| *found).map(drop)
}

fn read_png<T>(
    bytes: &[u8],
    digest: Digest,
    read: fn(&[u8]) -> Result<T, DecodeError>,
    digest_of: fn(&T) -> Digest,
) -> Result<T, String> {
    if !framelab_frames::is_png(bytes) {
        return Err("it is not a PNG".into());
    }
    let found = read(bytes).map_err(|error| error.to_string())?;
    if digest_of(&found) != digest {
        return Err("its pixels have another digest".into());
    }
    Ok(found)
}

enum CopyError {
    Read(io::Error),
    Write(io::Error),
}

fn copy_hashed(from: &mut dyn Read, to: &mut dyn Write) -> Result<(Digest, u64), CopyError> {
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 64 << 10];
    let mut size = 0;
    loop {
        let chunk = match from.read(&mut buffer) {
            Ok(0) => return Ok((hasher.into(), size)),
            Ok(length) => &buffer[..length],
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => return Err(CopyError::Read(error)),
        };
        hasher.update(chunk);
        to.write_all(chunk).map_err(CopyError::Write)?;
        size += chunk.len() as u64;
    }
}
