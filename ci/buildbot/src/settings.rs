//! `fleet.toml`, as people write it.

use std::collections::HashSet;
use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::ops::Range;
use std::path::Path;

use jiff::SignedDuration;
use miette::{Diagnostic, NamedSource, SourceSpan};
use serde::{Deserialize, Serialize};
use toml::Spanned;

/// A mistake in a settings file, with its place.
#[derive(Debug, thiserror::Error, Diagnostic)]
#[error("{message}")]
pub struct SettingsError {
    message: String,
    #[source_code]
    file: NamedSource<String>,
    #[label("here")]
    place: Option<SourceSpan>,
}

/// A fleet's settings, checked.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub(crate) lab: Url,
    pub(crate) lab_page: Option<Url>,
    pub(crate) repository: Text,
    pub(crate) project: Option<Text>,
    pub(crate) main_branch: Text,
    #[serde(default)]
    pub(crate) branches: Vec<Text>,
    pub(crate) release_branches: Option<Vec<BranchPattern>>,
    #[serde(default)]
    pub(crate) pull_requests: bool,
    #[serde(default)]
    pub(crate) every_commit: bool,
    #[serde(default)]
    pub(crate) paths: Vec<RepoPath>,
    pub(crate) sandbox: Option<Sandbox>,
    pub(crate) poll: Option<Seconds>,
    pub(crate) program: Option<Text>,
    #[serde(default)]
    pub(crate) dashboard: Dashboard,
    pub(crate) build: Build,
    #[serde(default)]
    pub(crate) run: Run,
    pub(crate) explore: Option<Explore>,
    #[serde(default)]
    pub(crate) buildbot: Buildbot,
    #[serde(default, rename = "worker")]
    pub(crate) workers: Vec<Worker>,
}

/// What only `framelab fleet start` reads.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Dashboard {
    pub targets: Option<Text>,
    pub dir: Option<Text>,
    pub listen: Option<SocketAddr>,
    #[serde(default)]
    pub args: Vec<Text>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Build {
    pub command: Text,
    pub engine: Text,
    pub exe: Option<Text>,
    pub timeout: Option<Seconds>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Run {
    pub list: Option<Text>,
    pub series: Option<Text>,
    #[serde(default)]
    pub args: Vec<Text>,
    pub shards: Option<NonZeroU32>,
    pub resends: Option<u8>,
    pub deadline: Option<Seconds>,
    pub silence: Option<Seconds>,
    pub at_once: Option<std::num::NonZeroU8>,
}

#[derive(Debug, Clone, Copy, Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Sandbox {
    Open,
    Strict,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Explore {
    pub at: TimeOfDay,
    #[serde(rename = "for")]
    pub time: Seconds,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Buildbot {
    pub name: Option<Name>,
    pub listen: Option<SocketAddr>,
    pub url: Option<Url>,
    pub workers_listen: Option<Spanned<SocketAddr>>,
    pub workers_address: Option<HostAndPort>,
    #[serde(default)]
    pub workers_tls: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Worker {
    pub name: Spanned<Name>,
    #[serde(default = "yes")]
    pub builds: bool,
    #[serde(default = "yes")]
    pub runs: bool,
    pub program: Option<Text>,
    pub jobs: Option<NonZeroU32>,
    pub games: Option<Text>,
    pub cache_size: Option<Size>,
    #[serde(default)]
    pub grants: Vec<Text>,
}

const fn yes() -> bool {
    true
}

impl Settings {
    /// Reads the text of a settings file; `path` names it in messages.
    pub fn parse(path: &Path, text: &str) -> Result<Self, Box<SettingsError>> {
        let mistake = |message: String, place: Option<Range<usize>>| {
            Box::new(SettingsError {
                message: format!("{}: {message}", path.display()),
                file: NamedSource::new(path.display().to_string(), text.to_owned()),
                place: place.map(SourceSpan::from),
            })
        };
        let settings: Self = toml::from_str(text)
            .map_err(|error| mistake(error.message().to_owned(), error.span()))?;
        match settings.contradiction() {
            Some((message, place)) => Err(mistake(message, place)),
            None => Ok(settings),
        }
    }

    fn contradiction(&self) -> Option<(String, Option<Range<usize>>)> {
        let mut names = HashSet::new();
        for Worker { name, .. } in &self.workers {
            if !names.insert(&name.as_ref().0) {
                let message = format!("two workers are named {}", name.as_ref().0);
                return Some((message, Some(name.span())));
            }
        }
        let lacking = if !self.workers.iter().any(|worker| worker.runs) {
            Some("runs")
        } else if !self.workers.iter().any(|worker| worker.builds) {
            Some("builds")
        } else {
            None
        };
        if let Some(job) = lacking {
            let message = format!("no worker {job}: add a [[worker]] without `{job} = false`");
            return Some((message, None));
        }
        let listen = self.buildbot.workers_listen.as_ref()?;
        (listen.as_ref().ip().is_unspecified() && self.buildbot.workers_address.is_none()).then(
            || {
                let message = "workers cannot connect to this address: \
                               add `workers_address = \"HOST:PORT\"`";
                (message.to_owned(), Some(listen.span()))
            },
        )
    }
}

/// Declares a string that `check` accepts or tidies, so that TOML's errors point at it.
macro_rules! checked {
    ($(#[$doc:meta])* $name:ident($inner:ty), $check:expr) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        pub(crate) struct $name(pub $inner);

        impl TryFrom<String> for $name {
            type Error = &'static str;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                let check: fn(&str) -> Result<$inner, Self::Error> = $check;
                check(text.trim()).map(Self)
            }
        }
    };
}

checked! {
    /// Anything but nothing. Line ends are those that `sh` expects, whatever saved the file.
    Text(String),
    |text| (!text.is_empty()).then(|| text.replace("\r\n", "\n")).ok_or("this must not be empty")
}

checked! {
    /// A web address, ending in a slash.
    Url(String),
    |text| {
        let rest = text.strip_prefix("http://").or_else(|| text.strip_prefix("https://"));
        rest.filter(|rest| !rest.is_empty() && !rest.contains([' ', '?', '#', '@']))
            .map(|_| format!("{}/", text.trim_end_matches('/')))
            .ok_or("write an address such as \"https://lab.example.org\"")
    }
}

checked! {
    /// What Buildbot takes as an identifier, with room for the endings that are added to it.
    Name(String),
    |text| {
        let plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        (plain && text.len() <= 32 && text.starts_with(|c: char| c.is_ascii_alphabetic()))
            .then(|| text.to_owned())
            .ok_or("a name is a letter, then at most 31 letters, digits, `-` and `_`")
    }
}

checked! {
    /// A git pathspec. One that can match nothing would skip every push.
    RepoPath(String),
    |text| {
        let outside = text.starts_with('/') || text.split('/').any(|part| part == "..");
        (!text.is_empty() && !outside && !text.contains('\\'))
            .then(|| text.to_owned())
            .ok_or("write a path from the repository's top, such as \"engines/director\"")
    }
}

checked! {
    /// A glob that Python's `fnmatch` and `--release-branch` read alike.
    BranchPattern(String),
    |text| {
        let is_plain = !text.contains(['{', '}', '[', ']', '\\']) && !text.contains("**");
        (is_plain && !text.is_empty() && !text.starts_with("refs/"))
            .then(|| text.to_owned())
            .ok_or("write a branch's plain name with `*` and `?`, such as \"release/*\"")
    }
}

checked! {
    Seconds(u32),
    |text| {
        let duration = text.parse::<SignedDuration>().ok();
        duration
            .and_then(|duration| u32::try_from(duration.as_secs()).ok())
            .filter(|&seconds| seconds > 0)
            .ok_or("write a duration of a second or more, such as \"90s\", \"20m\" or \"2h\"")
    }
}

checked! {
    /// An hour and a minute.
    TimeOfDay((u8, u8)),
    |text| {
        text.split_once(':')
            .and_then(|(hour, minute)| hour.parse().ok().zip(minute.parse().ok()))
            .filter(|&(hour, minute)| hour < 24 && minute < 60)
            .ok_or("write a time of day such as \"02:30\"")
    }
}

checked! {
    /// As `framelab work --cache-size` takes it.
    Size(String),
    |text| parse_size(text).map(|_| text.to_owned())
}

/// The bytes in a cache's size, as the settings and `framelab work` take it.
pub fn parse_size(text: &str) -> Result<u64, &'static str> {
    let size = text.parse::<bytesize::ByteSize>();
    size.map(|size| size.0)
        .map_err(|_| "write a size such as \"500MB\" or \"20GiB\"")
}

checked! {
    HostAndPort((String, u16)),
    |text| {
        text.rsplit_once(':')
            .and_then(|(host, port)| Some((host.trim_matches(['[', ']']), port.parse().ok()?)))
            .filter(|(host, _)| !host.is_empty() && !host.contains(['/', ' ', '=', '\\']))
            .map(|(host, port)| (host.to_owned(), port))
            .ok_or("write a host and a port, such as \"buildbot.example.org:9989\"")
    }
}
