//! What a front end gives every flow: a cache, the worker's options, and someone to tell.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use framelab_model::Shard;
use framelab_worker::Options;
use framelab_worker::remote::Traffic;
use tokio_util::sync::CancellationToken;

use crate::{Error, Result};

/// Something that happens before a flow returns.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A line of progress for people. It may hold control characters.
    Note(&'a str),
    /// The results may not mean what they seem to.
    Warning(&'a str),
    /// A flaw in the targets or the build that does not stop the work.
    InputWarning(&'a str),
    /// These cases are about to be run.
    ShardStarted(&'a Shard),
    /// An attempt at one of them started or finished.
    Case(&'a framelab_worker::Event),
    /// No more of them will be run.
    ShardEnded,
    /// What a fleet's worker has run and moved so far, once for each heartbeat.
    Traffic(Traffic),
}

/// A front end, as a flow sees it. `()` ignores every event and never stops the work.
pub trait Observer: Send + Sync {
    /// Takes an event, on any thread.
    fn notify(&self, event: Event<'_>);

    /// The token that stops the work, the same one each time. A flow first asks for it, inside
    /// its runtime, when it is about to start processes that must be ended in order.
    fn stop_token(&self) -> io::Result<CancellationToken> {
        Ok(CancellationToken::new())
    }
}

impl Observer for () {
    fn notify(&self, _: Event<'_>) {}
}

/// The surroundings of a flow.
#[derive(Clone)]
#[non_exhaustive]
pub struct Context {
    /// A folder for what can be made again: digests of files, unpacked builds, fetched games.
    pub cache: PathBuf,
    /// How cases are run on this machine.
    pub options: Options,
    observer: Arc<dyn Observer>,
}

impl Context {
    /// With the worker's default options.
    pub fn new(cache: PathBuf, observer: impl Observer + 'static) -> Self {
        Self {
            cache,
            options: Options::default(),
            observer: Arc::new(observer),
        }
    }

    /// Hides a lab's folder and a token's file from engines, and keeps them from writing to the cache.
    pub fn keep_from_engines(&mut self, lab: &Path, token: Option<&Path>) {
        let sandbox = &mut self.options.sandbox;
        sandbox.read_only.push(self.cache.clone());
        sandbox
            .hidden
            .extend(token.filter(|it| it.is_file()).map(Path::to_owned));
        let here = std::env::current_dir().unwrap_or_default();
        // A folder that the user works in holds more than the lab.
        if lab.canonicalize().is_ok_and(|lab| here.starts_with(lab)) {
            let parts = framelab_history::Lab::PARTS.iter();
            sandbox.hidden.extend(parts.map(|name| lab.join(name)));
        } else {
            sandbox.hidden.push(lab.to_owned());
        }
    }

    pub(crate) fn notify(&self, event: Event<'_>) {
        self.observer.notify(event);
    }

    pub(crate) fn note(&self, text: impl AsRef<str>) {
        self.notify(Event::Note(text.as_ref()));
    }

    pub(crate) fn warn(&self, text: impl AsRef<str>) {
        self.notify(Event::Warning(text.as_ref()));
    }

    pub(crate) fn stop_token(&self) -> Result<CancellationToken> {
        self.observer.stop_token().map_err(Error::system)
    }
}

/// The user's cache folder, or one in the lab's folder for a user who has none. It is the user's
/// and not the lab's, so that bad input can be refused before a lab is made.
pub fn default_cache(lab: &Path) -> PathBuf {
    let var = |name| {
        std::env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let users = || var("XDG_CACHE_HOME").or_else(|| Some(var("HOME")?.join(".cache")));
    let cache = var("FRAMELAB_CACHE").or_else(|| Some(users()?.join("framelab")));
    let cache = cache.unwrap_or_else(|| lab.join("cache"));
    std::path::absolute(&cache).unwrap_or(cache)
}
