//! How a worker moves blobs straight to and from a lab's bucket.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Digest;

/// A lab's bucket.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct BucketInfo {
    /// The server that its links lead to.
    pub endpoint: String,
}

/// A signed address of one blob. It takes no token.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct BlobLink {
    pub digest: Digest,
    pub url: String,
    /// The request must have these.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
}

impl BlobLink {
    pub fn new(digest: Digest, url: String) -> Self {
        let headers = BTreeMap::new();
        Self {
            digest,
            url,
            headers,
        }
    }
}

/// The file that a worker would store as a blob.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct UploadOffer {
    pub bytes: u64,
    /// In Base64.
    pub md5: String,
    /// For a packed picture, the one that it rests on.
    #[serde(default)]
    pub base: Option<Digest>,
}
