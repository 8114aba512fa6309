//! Where a bucket is, as a person names it.

use std::fmt;

use object_store::path::Path;
use object_store::signer::Url;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A bucket of S3, or a part of one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct BucketAddress {
    pub bucket: String,
    /// With no slash at either end. It may be empty.
    pub prefix: String,
    /// None for Amazon's.
    pub endpoint: Option<String>,
    pub region: String,
}

impl BucketAddress {
    /// `url` is `s3://BUCKET` or `s3://BUCKET/PREFIX`.
    pub fn new(url: &str, endpoint: Option<&str>, region: &str) -> Result<Self> {
        let is_plain = |text: &str| {
            let is_allowed = |it: char| it.is_ascii_alphanumeric() || "-_.".contains(it);
            text.chars().all(is_allowed) && !text.trim_matches('.').is_empty()
        };
        let place = url.trim().strip_prefix("s3://");
        let place = place.map(|place| place.trim_end_matches('/'));
        let Some(place) = place.filter(|place| place.split('/').all(is_plain)) else {
            return Err(Error::Invalid(format!(
                "{url:?} is not a bucket's address: write s3://BUCKET or s3://BUCKET/PREFIX, in letters, digits, \"-\", \"_\" and \".\""
            )));
        };
        if !is_plain(region) {
            return Err(Error::Invalid(format!(
                "{region:?} is not a region, such as us-east-1"
            )));
        }
        let checked = |text: &str| {
            let is_bare = |url: &Url| {
                matches!(url.scheme(), "http" | "https")
                    && (url.username(), url.password(), url.query(), url.fragment())
                        == ("", None, None, None)
            };
            let url = Url::parse(text.trim()).ok().filter(is_bare);
            url.map(|url| url.as_str().trim_end_matches('/').to_owned()).ok_or_else(|| {
                Error::Invalid("the endpoint must be an address such as https://s3.example.org:8333, with no password in it".into())
            })
        };
        let (bucket, prefix) = place.split_once('/').unwrap_or((place, ""));
        Ok(Self {
            bucket: bucket.to_owned(),
            prefix: prefix.to_owned(),
            endpoint: endpoint.map(checked).transpose()?,
            region: region.to_owned(),
        })
    }

    /// The server that has it.
    pub fn endpoint(&self) -> String {
        let amazon = || format!("https://s3.{}.amazonaws.com", self.region);
        self.endpoint.clone().unwrap_or_else(amazon)
    }

    /// Whether only the way to it may differ.
    pub(crate) fn is_same_place(&self, other: &Self) -> bool {
        (&self.bucket, &self.prefix) == (&other.bucket, &other.prefix)
    }

    pub(super) fn key(&self, name: &str) -> Path {
        Path::from(format!("{}/{name}", self.prefix))
    }
}

impl fmt::Display for BucketAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = if self.prefix.is_empty() { "" } else { "/" };
        write!(f, "s3://{}{slash}{}", self.bucket, self.prefix)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_read_as_people_type_it_or_refused() {
        let read = |url, endpoint| BucketAddress::new(url, endpoint, "eu-west-1");
        let typed = read(" s3://lab/ci/main/ ", Some("http://127.0.0.1:8333/")).unwrap();
        assert_eq!(typed.to_string(), "s3://lab/ci/main");
        assert_eq!(typed.endpoint(), "http://127.0.0.1:8333");
        assert_eq!(typed.key("files/a").as_ref(), "ci/main/files/a");
        let whole = read("s3://lab", None).unwrap();
        assert_eq!(whole.key("files/a").as_ref(), "files/a");
        assert_eq!(whole.endpoint(), "https://s3.eu-west-1.amazonaws.com");
        for url in [
            "lab",
            "s3://",
            "s3:///a",
            "s3://lab/../a",
            "s3://lab//a",
            "s3://l b",
        ] {
            assert!(read(url, None).is_err(), "{url}");
        }
        for endpoint in ["localhost:8333", "ftp://a", "http://key:secret@a", ""] {
            let refusal = read("s3://lab", Some(endpoint)).unwrap_err().to_string();
            assert!(!refusal.contains("secret"), "{refusal}");
        }
    }
}
