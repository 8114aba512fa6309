//! Where a search gets its build, its cases and their files: from this machine, or from a run on a server.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use framelab_model::{Blob, Digest, RunId, Target};
use framelab_worker::LocalBuild;
use framelab_worker::remote::{Cache, Checkout, RemoteLab};
use tempfile::TempDir;

use crate::shard::{ShardInputs, held_games};
use crate::targets::Selection;
use crate::{Context, Engine, Error, Result};

/// A run on a server, whose build and cases are to be explored.
#[derive(Clone)]
#[non_exhaustive]
pub struct ServedRun {
    /// The server.
    pub lab: Arc<RemoteLab>,
    /// It need not have results.
    pub run: RunId,
    /// From 1. Without one, all of the run.
    pub shard: Option<u32>,
    /// The folder of the games that stay on this machine.
    pub games: Option<PathBuf>,
    /// How many bytes the cache keeps afterwards.
    pub cache_size: u64,
}

impl ServedRun {
    /// All of a run.
    pub fn new(lab: RemoteLab, run: RunId) -> Self {
        Self {
            lab: Arc::new(lab),
            run,
            shard: None,
            games: None,
            cache_size: Cache::DEFAULT_LIMIT,
        }
    }
}

pub(super) struct Source {
    pub build: LocalBuild,
    pub targets: Vec<Target>,
    /// By target id.
    pub folders: HashMap<String, PathBuf>,
    /// The cases' own input scripts are among them.
    pub attachments: Vec<(Digest, PathBuf)>,
}

/// What was fetched stays for as long as this does.
pub(super) struct Fetched {
    checkouts: Vec<Checkout>,
    scripts: TempDir,
    cache: Cache,
}

impl Drop for Fetched {
    fn drop(&mut self) {
        self.checkouts.clear();
        self.cache.trim();
    }
}

impl Source {
    pub(super) fn here(engine: &Engine, selection: &Selection, context: &Context) -> Result<Self> {
        let build = engine.resolve(&context.cache)?;
        let prepared = selection.prepare(Some(&build), context)?;
        Ok(Self {
            build,
            targets: prepared.targets.into_iter().map(|it| it.target).collect(),
            folders: prepared.folders,
            attachments: prepared.attachments,
        })
    }

    pub(super) async fn served(served: &ServedRun, context: &Context) -> Result<(Self, Fetched)> {
        let (lab, cache) = (
            &*served.lab,
            Cache::open(&context.cache, served.cache_size)?,
        );
        let shard = lab.whole_shard(served.run, served.shard).await?;
        let held = held_games(&shard, served.games.as_deref(), context);
        let inputs = ShardInputs::fetch(lab, &cache, &shard, held).await?;
        let (places, mut checkouts) = inputs.places(&shard, context).await?;
        let build = LocalBuild {
            build: shard.build,
            tree: inputs.build.tree.clone(),
            root: places.build_root,
        };
        checkouts.push(inputs.build);
        let fetched = Fetched {
            checkouts,
            scripts: tempfile::tempdir().map_err(Error::system)?,
            cache,
        };
        let mut attachments = Vec::new();
        let cases = shard.targets.iter().flat_map(|target| &target.cases);
        for input in cases.filter_map(|case| case.play.as_ref()?.input.as_ref()) {
            let path = fetched.scripts.path().join(input.digest.to_string());
            if !path.exists() {
                fetched
                    .cache
                    .fetch(lab, Blob::file(input.digest), &path)
                    .await?;
                attachments.push((input.digest, path));
            }
        }
        Ok((
            Self {
                build,
                targets: shard.targets,
                folders: places.folders,
                attachments,
            },
            fetched,
        ))
    }
}
