//! The state that every handler shares.

use std::sync::Arc;

use framelab_history::Lab;
use framelab_history::tokens::Token;
use framelab_model::Digest;
use tokio::sync::Semaphore;

use super::{Movies, Origin, Prefix, Problem, PublicUrl, Templates};

/// How many reading requests may be at work in the lab at once. Each holds a connection with its
/// page cache and perhaps some decoded pictures, so this is what bounds the server's memory.
const READING_SLOTS: usize = 6;
/// Writes wait for each other, and have slots of their own so that pages do not wait with them.
/// Pictures are checked and compared in them, so there is one for each core where that is more.
const MIN_WRITING_SLOTS: usize = 4;

tokio::task_local! {
    /// Whether the request that a task is answering may write.
    pub(super) static MAY_WRITE: bool;
}

/// How the site is offered.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// Whether reading needs a token too.
    pub private: bool,
    pub prefix: Prefix,
    /// The origin that people use, where that is not the address listened on.
    pub origin: Option<Origin>,
    /// Other sites that may show the pages in a frame.
    pub embed_in: Vec<Origin>,
    /// Without it, the inspector shows no score, cast or scripts.
    pub movies: Option<Movies>,
    /// Without it, people sign in with tokens only.
    pub github: Option<crate::GitHubSignIn>,
}

/// The lab and the site's settings. Cheap to clone.
#[derive(Clone)]
pub(crate) struct Site(Arc<Shared>);

struct Shared {
    lab: Lab,
    settings: Settings,
    address: PublicUrl,
    cookie_name: String,
    templates: Templates,
    reading: Arc<Semaphore>,
    writing: Arc<Semaphore>,
}

impl Site {
    pub fn new(lab: Lab, settings: Settings, origin: Origin) -> Result<Self, tera::Error> {
        // Browsers share cookies between ports, so two labs on one machine need two names.
        let dir = lab.dir().canonicalize();
        let dir = dir.as_deref().unwrap_or(lab.dir());
        let cookie_name = format!(
            "framelab-{}",
            Digest::of(dir.as_os_str().as_encoded_bytes()).short()
        );
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Ok(Self(Arc::new(Shared {
            address: PublicUrl {
                origin,
                prefix: settings.prefix.clone(),
            },
            templates: Templates::load(&settings.prefix)?,
            reading: Arc::new(Semaphore::new(READING_SLOTS)),
            writing: Arc::new(Semaphore::new(cores.max(MIN_WRITING_SLOTS))),
            cookie_name,
            settings,
            lab,
        })))
    }

    /// Does some work in the lab, on a thread that may block.
    pub async fn lab<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Lab) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let slots = match MAY_WRITE.try_get() {
            Ok(true) => &self.0.writing,
            _ => &self.0.reading,
        };
        let slot = slots.clone().acquire_owned().await;
        let slot = slot.map_err(Problem::internal)?;
        let (site, span) = (self.clone(), tracing::Span::current());
        tokio::task::spawn_blocking(move || {
            let _slot = slot;
            span.in_scope(|| work(&site.0.lab))
        })
        .await
        .map_err(Problem::internal)?
    }

    pub(super) fn remembered_token(&self, secret: &str) -> Option<Token> {
        self.0.lab.access().remembered_token(secret)
    }

    /// For work that goes on between requests, and bounds itself.
    pub fn lab_without_slot(&self) -> Lab {
        self.0.lab.clone()
    }

    pub fn lab_dir(&self) -> &std::path::Path {
        self.0.lab.dir()
    }

    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// A path of the site, such as `/runs/5`, as a link or a redirect must give it.
    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.0.settings.prefix.as_str())
    }

    /// A path of the site as a whole address, for use outside its pages.
    pub fn public_url(&self, path: &str) -> String {
        format!("{}{path}", self.0.address)
    }

    pub(super) fn origin(&self) -> &Origin {
        &self.0.address.origin
    }

    pub(super) fn cookie_name(&self) -> &str {
        &self.0.cookie_name
    }

    pub(super) fn templates(&self) -> &Templates {
        &self.0.templates
    }
}
