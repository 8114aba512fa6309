//! Links with which a worker fetches a blob from the lab's bucket, or stores one there.

use framelab_model::{Blob, BlobKind, BlobLink, BucketInfo, UploadOffer};

use super::{Blobs, BucketAddress};
use crate::{Error, Result};

/// What S3 takes in one request.
const MAX_DIRECT_BYTES: u64 = 5 << 30;

impl Blobs {
    /// The lab's bucket, unless its blobs are on the disk.
    pub fn bucket(&self) -> Option<&BucketAddress> {
        self.in_bucket().map(|bucket| bucket.address())
    }

    /// Makes sure that the bucket answers, takes the keys and is this lab's, and says where it is.
    pub fn reach_bucket(&self) -> Result<Option<BucketInfo>> {
        let reach = |bucket: &super::Bucket| {
            bucket.reach()?;
            let mut info = BucketInfo::default();
            info.endpoint = bucket.address().endpoint();
            Ok(info)
        };
        self.in_bucket().map(reach).transpose()
    }

    /// Links to a blob and then to each of its bases. There are none for a blob that is lost or damaged.
    pub fn download_links(&self, blob: Blob) -> Result<Vec<BlobLink>> {
        let Some(bucket) = self.in_bucket() else {
            return Ok(Vec::new());
        };
        let chains = self.keep(&[blob])?;
        match chains.depth(blob) {
            Some(_) => bucket.download_links(chains.of(blob).collect()),
            None => Ok(Vec::new()),
        }
    }

    /// A link that stores just the bytes which were offered. There is none where the lab must see
    /// them: to replace a blob, to store a picture without its base, or to send a file in parts.
    pub fn upload_link(&self, blob: Blob, offer: &UploadOffer) -> Result<Option<BlobLink>> {
        let is_base64 = |letter: u8| letter.is_ascii_alphanumeric() || b"+/=".contains(&letter);
        if offer.md5.len() != 24 || !offer.md5.bytes().all(is_base64) {
            return Err(Error::Invalid("md5 must be 16 bytes in Base64".into()));
        }
        let Some(bucket) = self.in_bucket() else {
            return Ok(None);
        };
        let base = offer.base.filter(|_| blob.kind == BlobKind::Picture);
        if offer.bytes > MAX_DIRECT_BYTES || self.has(blob)? || !self.can_rest_on(base)? {
            return Ok(None);
        }
        bucket.upload_link(blob, offer).map(Some)
    }
}
