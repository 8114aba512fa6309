//! Blobs as objects in S3. A file is stored as it is, so that a worker can take up its download at
//! any byte. An object that is there is taken for sound until a reader finds otherwise.

mod address;
mod claim;
mod client;
mod index;
mod links;

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use framelab_frames::Packed;
use framelab_model::{Blob, BlobKind, Digest, Time};
use futures_util::TryStreamExt;
use object_store::aws::AmazonS3;
use object_store::path::Path as Key;
use object_store::{GetOptions, ObjectStore, ObjectStoreExt};

pub use address::BucketAddress;
pub(crate) use claim::Claim;
use client::{Answer, Client, Failures, if_there};
use index::{Entry, Index};

use super::disk;
use super::store::{Bases, Draft, FRESH, Store, Stored};
use crate::{Error, Result};

/// So many are asked about, or removed, while the index is locked.
const BATCH: usize = 1000;

pub(crate) struct Bucket {
    dir: PathBuf,
    claim: Claim,
    /// Made when it is first needed, so that a command which reads no blob needs no keys.
    connection: OnceLock<Connection>,
    failures: Arc<Failures>,
}

struct Connection {
    client: Client,
    index: Index,
}

// `Lab` is unwind safe, and a panic leaves a client as usable as before.
impl std::panic::RefUnwindSafe for Bucket {}

impl Bucket {
    /// Within the lab's folder, it has the indexes.
    pub const FOLDER: &str = "bucket";

    pub fn new(dir: &Path, claim: Claim) -> Self {
        Self {
            dir: dir.to_owned(),
            claim,
            connection: OnceLock::new(),
            failures: Arc::default(),
        }
    }

    pub fn address(&self) -> &BucketAddress {
        &self.claim.address
    }

    pub fn reach(&self) -> Result<()> {
        self.connection().map(drop)
    }

    /// Refuses a bucket that another lab has, or that cannot be listed.
    pub fn expect_free(&self, takes_over: bool) -> Result<()> {
        let (client, prefix) = (self.client()?, self.address().key(""));
        client.call(|s3| async move { s3.list(Some(&prefix)).try_next().await })?;
        match takes_over {
            true => Ok(()),
            false => self.claim.is_marked(&client, &self.dir).map(drop),
        }
    }

    /// Refuses an endpoint that leads to another bucket of the same name.
    pub fn expect_same(&self) -> Result<()> {
        if self.claim.is_on(&self.client()?)? {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "the lab's blobs are in {} at another endpoint: move them to the disk first, or to another prefix",
            self.address()
        )))
    }

    /// Makes the bucket this lab's.
    pub fn mark(&self) -> Result<()> {
        self.claim.mark(&self.client()?, &self.dir)
    }

    /// Removes the lab's objects, unless the bucket is another's by now, and the index.
    pub fn give_up(&self) -> Result<()> {
        let client = self.client()?;
        match self.claim.is_marked(&client, &self.dir) {
            Ok(true) => {
                self.remove(&self.list()?)?;
                self.claim.unmark(&client)?;
            }
            Ok(false) | Err(Error::Invalid(_)) => {}
            Err(error) => return Err(error),
        }
        let folder = self.index_folder();
        disk::if_there(std::fs::remove_dir_all(&folder)).map_err(Error::io(&folder))?;
        let _ = std::fs::remove_dir(self.dir.join(Self::FOLDER));
        Ok(())
    }

    pub fn unless_outage<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let before = self.failures.count();
        let answer = work();
        if self.failures.count() == before {
            return answer;
        }
        // Keys that are missing or another's bucket are the user's fault.
        self.connection()?;
        let name = format!("{} at {}", self.address(), self.address().endpoint());
        Err(Error::io(Path::new(&name))(self.failures.last()))
    }

    fn client(&self) -> Result<Client> {
        Client::new(self.address(), self.failures.clone())
    }

    fn index_folder(&self) -> PathBuf {
        self.dir.join(Self::FOLDER).join(self.claim.id.short())
    }

    fn connection(&self) -> Result<&Connection> {
        if let Some(connection) = self.connection.get() {
            return Ok(connection);
        }
        let connect = || {
            let client = self.client()?;
            if !self.claim.is_marked(&client, &self.dir)? {
                return Err(self.claim.refusal("has lost the object that names its lab"));
            }
            let index = Index::open(&self.index_folder())?;
            Ok(Connection { client, index })
        };
        let connection = connect().inspect_err(|error| self.failures.add(error.in_full()))?;
        Ok(self.connection.get_or_init(|| connection))
    }

    fn key(&self, blob: Blob) -> Key {
        self.address().key(&disk::name(blob))
    }

    /// What the index says of some blobs. The bucket is asked about those that it lacks, and with
    /// `keeps` about those that it has not seen lately.
    fn entries(&self, blobs: &[Blob], keeps: bool) -> Result<Vec<Option<Entry>>> {
        let Connection { client, index } = self.connection()?;
        let now = Time::now().0;
        let is_current = |it: &Entry| !keeps || now - it.kept <= FRESH.as_secs() as i64;
        let mut entries = index.get(blobs)?;
        let unsure = (0..blobs.len()).filter(|&at| !entries[at].as_ref().is_some_and(is_current));
        for places in Vec::from_iter(unsure).chunks(BATCH) {
            let _held = index.hold(File::lock_shared)?;
            let asked = places
                .iter()
                .map(|&at| (self.key(blobs[at]), blobs[at].kind));
            let mut news = Vec::new();
            for (&at, found) in places.iter().zip(client.each(asked.collect(), look_up)?) {
                let known = entries[at];
                entries[at] = found.map(|found| Entry {
                    kept: if keeps { now } else { found.kept },
                    is_damaged: known.is_some_and(|it| it.is_damaged),
                    ..found
                });
                if known.or(found).is_some() {
                    news.push((blobs[at], entries[at]));
                }
            }
            if !news.is_empty() {
                index.set(news)?;
            }
        }
        Ok(entries)
    }

    fn entry(&self, blob: Blob) -> Result<Option<Entry>> {
        Ok(self.entries(&[blob], false)?.pop().flatten())
    }
}

async fn look_up(s3: AmazonS3, (key, kind): (Key, BlobKind)) -> Answer<Option<Entry>> {
    let start = GetOptions::new().with_range(Some(0..Packed::HEAD_BYTES as u64));
    let found = match kind {
        BlobKind::File => if_there(s3.head(&key).await)?.map(|meta| (meta, None)),
        BlobKind::Picture => match if_there(s3.get_opts(&key, start).await) {
            Ok(None) => None,
            Ok(Some(found)) => Some((found.meta.clone(), Packed::base_in(&found.bytes().await?))),
            // An empty object has no first bytes to give.
            Err(error) => Some((
                s3.head(&key)
                    .await
                    .ok()
                    .filter(|it| it.size == 0)
                    .ok_or(error)?,
                None,
            )),
        },
    };
    Ok(found.map(|(meta, base)| Entry {
        base,
        kept: meta.last_modified.timestamp(),
        is_damaged: false,
    }))
}

fn time(seconds: i64) -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(seconds.try_into().unwrap_or(0))
}

impl Store for Bucket {
    fn is_compressed(&self) -> bool {
        false
    }

    fn path(&self, blob: Blob) -> PathBuf {
        format!("{}/{}", self.address(), disk::name(blob)).into()
    }

    fn contains(&self, blob: Blob) -> Result<bool> {
        Ok(self.entry(blob)?.is_some())
    }

    fn open(&self, blob: Blob) -> Result<Option<Box<dyn Read>>> {
        let Connection { client, index } = self.connection()?;
        let found = client.open(self.key(blob))?;
        if found.is_none() {
            index.set([(blob, None)])?;
        }
        Ok(found.map(|it| Box::new(it) as Box<dyn Read>))
    }

    fn keep(&self, blobs: &[Blob], _: &dyn Fn(Blob) -> bool) -> Result<Bases> {
        let entries = blobs.iter().zip(self.entries(blobs, true)?);
        let sound =
            entries.filter_map(|(&blob, it)| Some((blob, it.filter(|it| !it.is_damaged)?.base)));
        Ok(sound.collect())
    }

    fn base_of(&self, picture: Digest) -> Result<Option<Digest>> {
        Ok(self.entry(Blob::picture(picture))?.and_then(|it| it.base))
    }

    fn distrust(&self, blob: Blob) {
        let noted = self
            .entry(blob)
            .and_then(|_| self.connection()?.index.mark_damaged(blob));
        if let Err(error) = noted {
            tracing::warn!("the {blob} may not be mended: {}", error.in_full());
        }
    }

    fn save(&self, blob: Blob, draft: Draft) -> Result<()> {
        let Connection { client, index } = self.connection()?;
        let mut file = draft.file.into_file();
        file.rewind().map_err(Error::io(&self.dir))?;
        let _held = index.hold(File::lock_shared)?;
        if !client.put(self.key(blob), file, draft.replaces)? {
            return Ok(());
        }
        let entry = Entry {
            base: draft.base,
            kept: Time::now().0,
            is_damaged: false,
        };
        index.set([(blob, Some(entry))])
    }

    /// It brings the index up to date, too.
    fn list(&self) -> Result<Vec<Stored>> {
        let Connection { client, index } = self.connection()?;
        let known = index.all()?;
        let mut sizes = HashMap::new();
        for kind in [BlobKind::Picture, BlobKind::File] {
            let address = self.address().clone();
            sizes.extend(client.call(|s3| {
                let objects = s3.list(Some(&address.key(disk::folder(kind))));
                let blobs = objects.try_filter_map(move |object| {
                    let digest = object.location.filename().and_then(|it| it.parse().ok());
                    let blob = digest.map(|digest| Blob { kind, digest });
                    let ours = blob.filter(|&it| address.key(&disk::name(it)) == object.location);
                    std::future::ready(Ok(ours.map(|blob| (blob, object.size))))
                });
                blobs.try_collect::<Vec<_>>()
            })?);
        }
        let lost = known.into_iter().filter(|blob| !sizes.contains_key(blob));
        index.set(lost.map(|blob| (blob, None)))?;
        let blobs = Vec::from_iter(sizes.keys().copied());
        let entries = blobs.iter().zip(self.entries(&blobs, false)?);
        let stored = entries.filter_map(|(&blob, entry)| {
            let (bytes, kept) = (sizes[&blob], time(entry?.kept));
            Some(Stored { blob, bytes, kept })
        });
        Ok(stored.collect())
    }

    fn remove(&self, listed: &[Stored]) -> Result<Vec<Blob>> {
        let Connection { client, index } = self.connection()?;
        let mut removed = Vec::new();
        for batch in listed.chunks(BATCH) {
            let _held = index.hold(File::lock)?;
            let entries = index.get(&Vec::from_iter(batch.iter().map(|it| it.blob)))?;
            let idle = batch.iter().zip(entries).filter_map(|(stored, entry)| {
                entry
                    .is_none_or(|it| time(it.kept) == stored.kept)
                    .then_some(stored.blob)
            });
            let idle = Vec::from_iter(idle);
            index.set(idle.iter().map(|&blob| (blob, None)))?;
            index.flush()?;
            client.delete(idle.iter().map(|&blob| self.key(blob)).collect())?;
            removed.extend(idle);
        }
        Ok(removed)
    }
}
