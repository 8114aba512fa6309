//! What an engine may reach and use. The machine's owner says so, and no target or build can.

use std::path::PathBuf;
use std::str::FromStr;

/// What is kept from every engine, and whether all else is too.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Sandbox {
    /// An engine then has only the system, its build, its game, its own folders and the grants.
    /// Where the system cannot do that, no case runs.
    pub is_strict: bool,
    pub grants: Vec<Grant>,
    /// Folders and files that no engine may see, such as the lab and a token.
    pub hidden: Vec<PathBuf>,
    /// Those that no engine may write to, such as the cache.
    pub read_only: Vec<PathBuf>,
}

/// More for an engine in the strict sandbox.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Grant {
    Network,
    Read(PathBuf),
    Write(PathBuf),
    /// In bytes, for all its processes together.
    Memory(u64),
    Processes(u32),
}

/// Why a text is no [`Grant`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BadGrant {
    #[error("it must be network, read=PATH, write=PATH, memory=SIZE or processes=N")]
    Unknown,
    #[error("cannot find {0:?}")]
    NoPath(PathBuf),
}

impl FromStr for Grant {
    type Err = BadGrant;

    fn from_str(text: &str) -> Result<Self, BadGrant> {
        let path = |text: &str| {
            let path = std::path::absolute(text).ok().filter(|it| it.exists());
            path.ok_or_else(|| BadGrant::NoPath(text.into()))
        };
        match text.split_once('=') {
            None if text == "network" => Some(Self::Network),
            Some(("read", text)) => Some(Self::Read(path(text)?)),
            Some(("write", text)) => Some(Self::Write(path(text)?)),
            Some(("memory", size)) => framelab_targets::parse_bytes(size).map(Self::Memory),
            Some(("processes", count)) => {
                count.parse().ok().filter(|it| *it > 0).map(Self::Processes)
            }
            _ => None,
        }
        .ok_or(BadGrant::Unknown)
    }
}

impl Sandbox {
    const MEMORY_BYTES: u64 = 2 << 30;
    const PROCESSES: u32 = 128;

    /// The most memory that a strict case may hold.
    pub fn memory_bytes(&self) -> u64 {
        let granted = self.grants.iter().rev().find_map(|it| match it {
            Grant::Memory(bytes) => Some(*bytes),
            _ => None,
        });
        granted.unwrap_or(Self::MEMORY_BYTES)
    }

    /// The most processes that it may have at once.
    pub fn processes(&self) -> u32 {
        let granted = self.grants.iter().rev().find_map(|it| match it {
            Grant::Processes(count) => Some(*count),
            _ => None,
        });
        granted.unwrap_or(Self::PROCESSES)
    }

    /// For a result, which anyone may see, so it names no path. Without an overlay nothing is in force.
    pub(crate) fn describe(&self, has_overlay: bool) -> String {
        let mut bare = self.clone();
        bare.grants
            .retain(|it| !matches!(it, Grant::Read(_) | Grant::Write(_)));
        match (self.is_strict, self.grants.len() - bare.grants.len()) {
            _ if !has_overlay => "none".to_owned(),
            (false, _) => "open".to_owned(),
            (true, 0) => format!("strict, with {bare}"),
            (true, paths) => format!("strict, with {bare}, and paths granted: {paths}"),
        }
    }

    pub fn has_network(&self) -> bool {
        self.grants.contains(&Grant::Network)
    }
}

/// What a strict case gets.
impl std::fmt::Display for Sandbox {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let network = if self.has_network() { "the" } else { "no" };
        write!(
            f,
            "{network} network, {} MiB, {} processes",
            self.memory_bytes() >> 20,
            self.processes()
        )?;
        self.grants.iter().try_for_each(|grant| match grant {
            Grant::Read(path) => write!(f, ", {path:?} to read"),
            Grant::Write(path) => write!(f, ", {path:?} to write"),
            _ => Ok(()),
        })
    }
}
