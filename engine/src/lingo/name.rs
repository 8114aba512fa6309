//! Identifiers and symbols.

use std::fmt;
use std::rc::Rc;

use super::Charge;

/// A name that remembers how it was written, and ignores case when it is compared.
#[derive(Debug, Clone)]
pub struct Name(Rc<Spellings>);

#[derive(Debug)]
struct Spellings {
    written: Box<str>,
    key: Box<str>,
    _charge: Charge,
}

impl Name {
    pub fn new(written: &str) -> Self {
        let _charge = Charge::new(size_of::<Spellings>() + 2 * written.len());
        Self(Rc::new(Spellings {
            written: written.into(),
            key: written.to_lowercase().into(),
            _charge,
        }))
    }

    /// In lower case, for matching.
    pub fn key(&self) -> &str {
        &self.0.key
    }

    pub fn written(&self) -> &str {
        &self.0.written
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.0.key == other.0.key
    }
}

impl Eq for Name {}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.key().cmp(other.key())
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.written())
    }
}
