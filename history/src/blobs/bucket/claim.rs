//! Whose a bucket is. `gc` removes what its own lab does not need, so no two labs may share one.

use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use framelab_model::Digest;
use object_store::ObjectStoreExt;
use serde::{Deserialize, Serialize};

use super::BucketAddress;
use super::client::Client;
use crate::{Error, Result};

/// The object that names the owner.
const MARKER: &str = "framelab.json";
const MAX_MARKER_BYTES: u64 = 64 << 10;

/// A lab's record of its bucket.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Claim {
    pub address: BucketAddress,
    /// Random.
    pub id: Digest,
}

#[derive(Serialize, Deserialize)]
struct Owner {
    id: Digest,
    /// A folder keeps it when it is renamed or mounted elsewhere, and a copy has another.
    inode: u64,
    /// For people.
    folder: String,
}

impl Owner {
    fn of(dir: &Path, claim: &Claim) -> Result<Self> {
        Ok(Self {
            id: claim.id,
            inode: dir.metadata().map_err(Error::io(dir))?.ino(),
            folder: dir.display().to_string(),
        })
    }
}

impl Claim {
    /// None if there is no marker, and within that none if it is damaged.
    fn owner(&self, client: &Client) -> Result<Option<Option<Owner>>> {
        let Some(marker) = client.open(self.address.key(MARKER))? else {
            return Ok(None);
        };
        let mut json = Vec::new();
        let read = marker.take(MAX_MARKER_BYTES).read_to_end(&mut json);
        read.map_err(Error::io(Path::new(&self.address.to_string())))?;
        Ok(Some(serde_json::from_slice(&json).ok()))
    }

    /// Whether it is the bucket that this claim was made on, whichever folder has it now.
    pub(super) fn is_on(&self, client: &Client) -> Result<bool> {
        Ok(self
            .owner(client)?
            .flatten()
            .is_some_and(|it| it.id == self.id))
    }

    /// Says whether the bucket names this lab. It refuses one that names another.
    pub(super) fn is_marked(&self, client: &Client, dir: &Path) -> Result<bool> {
        let ours = Owner::of(dir, self)?;
        match self.owner(client)? {
            None => Ok(false),
            Some(Some(owner)) if (owner.id, owner.inode) == (ours.id, ours.inode) => Ok(true),
            Some(other) => Err(self.refusal(&format!(
                "belongs to another lab, or to the one that this is a copy of{}",
                other.map_or(String::new(), |it| format!(" (it was in {:?})", it.folder))
            ))),
        }
    }

    pub(super) fn refusal(&self, fault: &str) -> Error {
        let address = &self.address;
        Error::Invalid(format!(
            "the bucket {address} {fault}; if no other lab uses it, `framelab store move {address} --take-over` makes it this one's"
        ))
    }

    pub(super) fn mark(&self, client: &Client, dir: &Path) -> Result<()> {
        let (key, json) = (
            self.address.key(MARKER),
            crate::sql::json(&Owner::of(dir, self)?),
        );
        client.call(|s3| async move { s3.put(&key, json.into()).await.map(drop) })
    }

    pub(super) fn unmark(&self, client: &Client) -> Result<()> {
        client.delete(vec![self.address.key(MARKER)])
    }
}
