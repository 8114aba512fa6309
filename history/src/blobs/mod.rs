//! Files stored by digest, on the disk or in a bucket. A blob gets its name only when it is whole,
//! and is held to its digest whenever it is read.

mod bucket;
mod copying;
mod direct;
mod disk;
mod packed;
mod settings;
mod store;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use framelab_frames::{DecodeError, Packed, Picture, identify};
use framelab_model::{Blob, BlobKind, Digest, Size};
use sha2::{Digest as _, Sha256};
use tempfile::NamedTempFile;

pub use bucket::BucketAddress;
pub(crate) use bucket::{Bucket, Claim};
pub(crate) use disk::Disk;
pub(crate) use settings::StoreSettings;
use store::{Draft, Store};
pub(crate) use store::{FRESH, Stored};

use crate::cache::Cache;
use crate::{Error, Result};

/// The most that is read into memory at once: a picture's file, a log, a tree.
const MAX_IN_MEMORY: u64 = 256 << 20;

/// A lab's blobs.
pub struct Blobs {
    dir: PathBuf,
    store: Arc<dyn Store>,
    /// The store, where that is a bucket.
    bucket: Option<Arc<Bucket>>,
    unpacked: Cache<Digest, Arc<Picture>, 16>,
}

impl Blobs {
    /// Those of the lab in `dir`: in a bucket, or else in that folder.
    pub(crate) fn new(dir: &Path, bucket: Option<&Claim>) -> Self {
        let bucket = bucket.map(|claim| Arc::new(Bucket::new(dir, claim.clone())));
        Self {
            dir: dir.to_owned(),
            store: match bucket.clone() {
                Some(bucket) => bucket,
                None => Arc::new(Disk::new(dir)),
            },
            bucket,
            unpacked: Cache::default(),
        }
    }

    pub(crate) fn in_bucket(&self) -> Option<&Bucket> {
        self.bucket.as_deref()
    }

    pub(crate) fn stored(&self) -> Result<Vec<Stored>> {
        self.store.list()
    }

    /// Removes those that have not been kept since they were listed, and says which.
    pub(crate) fn remove(&self, listed: &[Stored]) -> Result<Vec<Blob>> {
        self.store.remove(listed)
    }

    /// Does work that takes a blob which it cannot read for lost. It fails if the bucket has failed
    /// meanwhile, since that says nothing about the blob.
    pub(crate) fn unless_outage<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        match &self.bucket {
            Some(bucket) => bucket.unless_outage(work),
            None => work(),
        }
    }

    /// Where files wait until they are whole.
    pub(crate) fn incoming(&self) -> PathBuf {
        self.dir.join("incoming")
    }

    /// Where a blob is, or would be. In a bucket that is an `s3://` address.
    pub fn path(&self, blob: Blob) -> PathBuf {
        self.store.path(blob)
    }

    /// Whether there is a file for it, sound or not. A bucket that fails has none.
    pub fn contains(&self, blob: Blob) -> bool {
        self.has(blob).unwrap_or(false)
    }

    pub(crate) fn has(&self, blob: Blob) -> Result<bool> {
        self.store.contains(blob)
    }

    /// The first of some blobs for which there is no file.
    pub(crate) fn first_absent(
        &self,
        blobs: impl IntoIterator<Item = Blob>,
    ) -> Result<Option<Blob>> {
        let absent = |blob| self.has(blob).map(|has| (!has).then_some(blob)).transpose();
        blobs.into_iter().find_map(absent).transpose()
    }

    /// As [`Blobs::try_missing`]. A bucket that fails lacks them all.
    pub fn missing(&self, blobs: &[Blob]) -> Vec<Blob> {
        self.try_missing(blobs).unwrap_or_else(|_| blobs.to_vec())
    }

    /// Which of these should be sent: the absent and the damaged. The others are kept from `gc` for a while.
    pub fn try_missing(&self, blobs: &[Blob]) -> Result<Vec<Blob>> {
        let chains = self.keep(blobs)?;
        let is_missing = |blob: &Blob| chains.depth(*blob).is_none();
        Ok(blobs.iter().copied().filter(is_missing).collect())
    }

    fn is_kept(&self, blob: Blob) -> Result<bool> {
        Ok(self.try_missing(&[blob])?.is_empty())
    }

    /// Reads a blob through, and says what is wrong with it.
    pub fn check(&self, blob: Blob) -> Result<()> {
        if blob.kind == BlobKind::File {
            return self.copy_to(blob, &mut io::sink()).map(drop);
        }
        let bytes = self.unchecked_picture(blob)?;
        match Packed::is_packed(&bytes) {
            true => self.unpack_stored(&bytes, blob.digest, 0).map(drop),
            false => check_png(&bytes, blob.digest).map_err(|reason| self.damaged(blob, reason)),
        }
    }

    /// A stored picture's pixels.
    pub fn picture(&self, digest: Digest) -> Result<Picture> {
        self.picture_at(digest, 0).map(Arc::unwrap_or_clone)
    }

    /// A stored picture's size, from the start of its file. It is not checked.
    pub fn picture_size(&self, digest: Digest) -> Result<Option<Size>> {
        let (blob, mut head) = (Blob::picture(digest), Vec::new());
        let read = self.open(blob)?.take(128).read_to_end(&mut head);
        read.map_err(|error| Error::io(&self.path(blob))(error))?;
        Ok(Packed::size_in(&head).or_else(|| framelab_frames::png_size(&head)))
    }

    /// `depth` pictures that are being read rest on it.
    fn picture_at(&self, digest: Digest, depth: u32) -> Result<Arc<Picture>> {
        let blob = Blob::picture(digest);
        let bytes = self.unchecked_picture(blob)?;
        match Packed::is_packed(&bytes) {
            true => self.unpack_stored(&bytes, digest, depth),
            false => (decode(&bytes, digest).map(Arc::new)).map_err(|it| self.damaged(blob, it)),
        }
    }

    fn unchecked_picture(&self, blob: Blob) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(blob)?
            .take(MAX_IN_MEMORY)
            .read_to_end(&mut bytes)
            .map_err(|error| Error::io(&self.path(blob))(error))?;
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
            let bytes = match Packed::is_packed(&bytes) {
                true => self.unpack_stored(&bytes, blob.digest, 0)?.to_png(),
                false => (check_png(&bytes, blob.digest).map(|()| bytes))
                    .map_err(|reason| self.damaged(blob, reason))?,
            };
            return to
                .write_all(&bytes)
                .map(|()| bytes.len() as u64)
                .map_err(not_written);
        }
        match copy_hashed(&mut self.content(blob)?.take(most), to) {
            Ok((digest, size)) if digest == blob.digest => Ok(size),
            Ok((_, size)) if size == most => Err(Error::Invalid(format!(
                "the {blob} is larger than {} MiB, too large to show",
                most >> 20
            ))),
            Ok(_) => Err(self.damaged(blob, "its content has another digest".into())),
            Err(CopyError::Read(error)) if self.store.is_compressed() => {
                Err(self.damaged(blob, error.to_string()))
            }
            Err(CopyError::Read(error)) => Err(Error::io(&self.path(blob))(error)),
            Err(CopyError::Write(error)) => Err(not_written(error)),
        }
    }

    fn open(&self, blob: Blob) -> Result<Box<dyn Read>> {
        let absent = || Error::NotFound(format!("the lab has no {blob}"));
        self.store.open(blob)?.ok_or_else(absent)
    }

    /// A file's bytes, unchecked.
    fn content(&self, blob: Blob) -> Result<Box<dyn Read>> {
        let stored = self.open(blob)?;
        if !self.store.is_compressed() {
            return Ok(stored);
        }
        let decoder = zstd::Decoder::new(stored).map_err(Error::io(&self.dir))?;
        Ok(Box::new(decoder))
    }

    fn damaged(&self, blob: Blob, reason: String) -> Error {
        self.store.distrust(blob);
        Error::Damaged { blob, reason }
    }

    /// Stores bytes as a file blob.
    pub fn add(&self, bytes: &[u8]) -> Result<Digest> {
        let blob = Blob::file(Digest::of(bytes));
        if !self.is_kept(blob)? {
            self.put(blob, &mut &*bytes)?;
        }
        Ok(blob.digest)
    }

    /// Stores a picture.
    pub fn add_picture(&self, picture: &Picture) -> Result<Digest> {
        let blob = Blob::picture(picture.digest());
        if !self.is_kept(blob)? {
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
        let refused =
            |reason: String| Error::Invalid(format!("what was sent is not the {blob}: {reason}"));
        if blob.kind == BlobKind::File {
            return self.put_content(blob, from, refused);
        }
        let mut bytes = Vec::new();
        from.take(MAX_IN_MEMORY)
            .read_to_end(&mut bytes)
            .map_err(|error| refused(error.to_string()))?;
        match Packed::is_packed(&bytes) {
            true => bytes = self.admit_packed(bytes, blob.digest)?.map_err(refused)?,
            false => check_png(&bytes, blob.digest).map_err(refused)?,
        }
        self.save_picture(blob, &bytes)
    }

    fn put_content(
        &self,
        blob: Blob,
        from: &mut dyn Read,
        refused: impl Fn(String) -> Error,
    ) -> Result<()> {
        let (mut file, incoming) = (self.new_file()?, self.incoming());
        let copied = match self.store.is_compressed() {
            true => zstd::Encoder::new(file.as_file_mut(), 1)
                .map_err(CopyError::Write)
                .and_then(|mut encoder| {
                    let copied = copy_hashed(from, &mut encoder)?;
                    encoder.finish().map(|_| copied).map_err(CopyError::Write)
                }),
            false => copy_hashed(from, file.as_file_mut()),
        };
        match copied {
            Ok((digest, _)) if digest == blob.digest => {}
            Ok((digest, _)) => return Err(refused(format!("its digest is {digest}"))),
            Err(CopyError::Read(error)) => return Err(refused(error.to_string())),
            Err(CopyError::Write(error)) => return Err(Error::io(&incoming)(error)),
        }
        let draft = Draft {
            file,
            is_packed: false,
            base: None,
            replaces: true,
        };
        self.store.save(blob, draft)
    }

    /// Stores a picture's file, which has been checked.
    fn save_picture(&self, blob: Blob, bytes: &[u8]) -> Result<()> {
        let is_packed = Packed::is_packed(bytes);
        let replaces = !is_packed || self.has(blob)?;
        if is_packed && replaces && self.is_kept(blob)? {
            return Ok(());
        }
        let mut file = self.new_file()?;
        file.write_all(bytes).map_err(Error::io(&self.incoming()))?;
        let draft = Draft {
            file,
            is_packed,
            base: Packed::base_in(bytes),
            replaces,
        };
        self.store.save(blob, draft)
    }

    /// A temporary file that is as readable as any other the user makes.
    fn new_file(&self) -> Result<NamedTempFile> {
        let incoming = self.incoming();
        fs::create_dir_all(&incoming)
            .and_then(|()| tempfile::Builder::new().make_in(&incoming, |it| File::create_new(it)))
            .map_err(Error::io(&incoming))
    }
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
