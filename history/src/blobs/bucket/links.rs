//! Signed links, each good for one kind of request on one object.

use std::time::Duration;

use framelab_model::{Blob, BlobLink, UploadOffer};
use object_store::signer::{HeaderName, HeaderValue, Method, SignedUrlOptions, Signer};

use super::Bucket;
use crate::{Error, Result};

/// A transfer must start within this time. A worker asks anew for each try.
const LIFETIME: Duration = Duration::from_secs(15 * 60);

impl Bucket {
    pub(in crate::blobs) fn download_links(&self, blobs: Vec<Blob>) -> Result<Vec<BlobLink>> {
        let keys = Vec::from_iter(blobs.iter().map(|&blob| self.key(blob)));
        let urls = (self.connection()?.client)
            .call(|s3| async move { s3.signed_urls(Method::GET, &keys, LIFETIME).await })?;
        Ok(blobs
            .into_iter()
            .zip(urls)
            .map(|(blob, url)| BlobLink::new(blob.digest, url.into()))
            .collect())
    }

    /// The signature covers the MD5, and that the object is new.
    pub(in crate::blobs) fn upload_link(
        &self,
        blob: Blob,
        offer: &UploadOffer,
    ) -> Result<BlobLink> {
        let headers = [
            ("content-md5", offer.md5.clone()),
            ("if-none-match", "*".to_owned()),
        ];
        let mut options = SignedUrlOptions::new();
        for (name, value) in &headers {
            let value =
                HeaderValue::from_str(value).map_err(|it| Error::Invalid(it.to_string()))?;
            options = options.with_signed_header(HeaderName::from_static(name), value);
        }
        let key = self.key(blob);
        let url = self.connection()?.client.call(|s3| async move {
            s3.signed_url_opts(Method::PUT, &key, LIFETIME, &options)
                .await
        })?;
        let mut link = BlobLink::new(blob.digest, url.into());
        link.headers = headers.map(|(name, value)| (name.to_owned(), value)).into();
        Ok(link)
    }
}
