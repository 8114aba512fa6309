//! The site's public address.

use std::fmt;
use std::str::FromStr;

use axum::http::Uri;

/// An address that cannot be the site's.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BadAddress {
    #[error("a prefix is a path such as /lab or /ci/lab, made of letters, digits and - _ . ~")]
    Prefix,
    #[error("an origin is http://HOST or https://HOST, with a port if need be, and no path")]
    Origin,
}

/// The path under which a proxy shows the site: empty, or with a slash before and none after.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Prefix(String);

impl Prefix {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The path of the site's root, which is never empty.
    pub(crate) fn root(&self) -> &str {
        if self.0.is_empty() { "/" } else { &self.0 }
    }

    /// The address without the prefix, where a proxy has left it on.
    pub(crate) fn strip(&self, uri: &Uri) -> Option<Uri> {
        if self.0.is_empty() {
            return None;
        }
        let rest = uri.path_and_query()?.as_str().strip_prefix(&self.0)?;
        match rest.bytes().next() {
            Some(b'/') => rest.parse().ok(),
            None | Some(b'?') => format!("/{rest}").parse().ok(),
            Some(_) => None,
        }
    }
}

impl FromStr for Prefix {
    type Err = BadAddress;

    fn from_str(text: &str) -> Result<Self, BadAddress> {
        let plain = |c: char| c.is_ascii_alphanumeric() || "-_.~".contains(c);
        let mut path = String::new();
        for part in text.split('/').filter(|part| !part.is_empty()) {
            if !part.chars().all(plain) || part == "." || part == ".." {
                return Err(BadAddress::Prefix);
            }
            path.push('/');
            path.push_str(part);
        }
        Ok(Self(path))
    }
}

/// A scheme, a host and perhaps a port.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Origin(String);

impl Origin {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn is_https(&self) -> bool {
        self.0.starts_with("https:")
    }
}

impl FromStr for Origin {
    type Err = BadAddress;

    fn from_str(text: &str) -> Result<Self, BadAddress> {
        let text = text.trim_end_matches('/').to_ascii_lowercase();
        let plain = |c: char| c.is_ascii_alphanumeric() || "-_.:[]".contains(c);
        match text.split_once("://") {
            Some(("http" | "https", host)) if !host.is_empty() && host.chars().all(plain) => {
                Ok(Self(text))
            }
            _ => Err(BadAddress::Origin),
        }
    }
}

/// The address at which people reach the site.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PublicUrl {
    pub origin: Origin,
    pub prefix: Prefix,
}

impl FromStr for PublicUrl {
    type Err = BadAddress;

    fn from_str(text: &str) -> Result<Self, BadAddress> {
        let host = text.find("://").ok_or(BadAddress::Origin)? + 3;
        let end = text[host..].find('/').map_or(text.len(), |at| host + at);
        Ok(Self {
            origin: text[..end].parse()?,
            prefix: text[end..].parse()?,
        })
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.origin.0, self.prefix.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slashes_round_a_prefix_do_not_matter() {
        for text in ["ci/lab", "/ci/lab/", "//ci//lab"] {
            assert_eq!(text.parse::<Prefix>().unwrap().as_str(), "/ci/lab");
        }
        assert_eq!("/".parse(), Ok(Prefix::default()));
        for text in ["/a b", "/a/../b", "/a?b", "http://host/lab", "/\"x"] {
            assert_eq!(text.parse::<Prefix>(), Err(BadAddress::Prefix), "{text}");
        }
    }

    #[test]
    fn only_whole_segments_are_stripped() {
        let prefix: Prefix = "/lab".parse().unwrap();
        let strip = |uri: &str| Some(prefix.strip(&uri.parse().unwrap())?.to_string());
        assert_eq!(strip("/lab").as_deref(), Some("/"));
        assert_eq!(strip("/lab?page=2").as_deref(), Some("/?page=2"));
        assert_eq!(strip("/lab/runs/1?q=a").as_deref(), Some("/runs/1?q=a"));
        assert_eq!(strip("/label"), None);
        assert_eq!(strip("/runs"), None);
    }

    #[test]
    fn a_public_url_gives_the_origin_and_the_prefix() {
        let url: PublicUrl = "HTTPS://CI.example:8443/lab/".parse().unwrap();
        assert_eq!(url.to_string(), "https://ci.example:8443/lab");
        for text in ["ci.example", "ftp://ci.example", "http://", "http://a;b"] {
            assert!(text.parse::<PublicUrl>().is_err(), "{text}");
        }
    }
}
