//! All that a worker needs to join a fleet, as one word.

use std::fmt;
use std::str::FromStr;

use serde_json::{Value, json};

use crate::resolved::escape;
use crate::settings::{HostAndPort, Name};

/// `tcp://NAME:PASSWORD@HOST:PORT`, or the same with `tls`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Invitation {
    pub(crate) is_tls: bool,
    pub(crate) name: String,
    pub(crate) password: String,
    pub(crate) master: (String, u16),
}

impl Invitation {
    /// The worker's.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn scheme(&self) -> &'static str {
        if self.is_tls { "tls" } else { "tcp" }
    }

    /// The content of the worker's `worker.json`.
    pub(crate) fn for_worker(&self) -> Value {
        let (host, port) = &self.master;
        json!({
            "name": self.name,
            "password": self.password,
            "master": format!("{}:host={}:port={port}", self.scheme(), escape(host)),
        })
    }
}

impl fmt::Display for Invitation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scheme, name, password) = (self.scheme(), &self.name, &self.password);
        match &self.master {
            (host, port) if host.contains(':') => {
                write!(f, "{scheme}://{name}:{password}@[{host}]:{port}")
            }
            (host, port) => write!(f, "{scheme}://{name}:{password}@{host}:{port}"),
        }
    }
}

impl FromStr for Invitation {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (scheme, rest) = text
                .trim()
                .split_once("://")
                .filter(|(it, _)| ["tcp", "tls"].contains(it))?;
            let (login, master) = rest.rsplit_once('@')?;
            let (name, password) = login.split_once(':').filter(|(_, it)| !it.is_empty())?;
            Some(Self {
                is_tls: scheme == "tls",
                name: Name::try_from(name.to_owned()).ok()?.0,
                password: password.to_owned(),
                master: HostAndPort::try_from(master.to_owned()).ok()?.0,
            })
        };
        parse().ok_or("write tcp://NAME:PASSWORD@HOST:PORT, as `framelab fleet start` prints it")
    }
}
