//! Finds each target's folder on a worker: in the build, among its own games, or from the lab.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use framelab_model::{CompactShard, DataHome, Digest, LabLink, LinkError, Shard, Target, Tree};
use framelab_targets::{HashCache, snapshot};
use framelab_worker::Places;
use framelab_worker::remote::{Cache, Checkout, TransferError};

use crate::Context;

/// The folders of those targets whose data may not leave this machine, and is here, unchanged.
pub(crate) fn held_games(
    shard: &Shard,
    games: Option<&Path>,
    context: &Context,
) -> HashMap<String, PathBuf> {
    let mut hashes = HashCache::open(&context.cache);
    let mut held = HashMap::new();
    for target in &shard.targets {
        let DataHome::Worker { folder } = &target.data.home else {
            continue;
        };
        let mut check = || {
            let games = games.ok_or("it stays on workers, and --games is not given")?;
            let path = std::path::absolute(games.join(folder)).map_err(|it| it.to_string())?;
            let found = snapshot(&path, &mut hashes)
                .map_err(|it| it.to_string())?
                .digest();
            if Some(found) != target.data.digest {
                return Err(format!(
                    "{path:?} is not what was pushed: its digest is {found}"
                ));
            }
            Ok(path)
        };
        match check() {
            Ok(path) => drop(held.insert(target.id.clone(), path)),
            Err(reason) => lacks_data(target, &reason, context),
        }
    }
    let _ = hashes.save();
    held
}

/// What a worker has for a shard.
pub(crate) struct ShardInputs<'a> {
    lab: &'a dyn LabLink,
    cache: &'a Cache,
    pub build: Checkout,
    held: HashMap<String, PathBuf>,
}

impl<'a> ShardInputs<'a> {
    /// Brings the shard's build here.
    pub(crate) async fn fetch(
        lab: &'a dyn LabLink,
        cache: &'a Cache,
        shard: &Shard,
        held: HashMap<String, PathBuf>,
    ) -> Result<Self, TransferError> {
        let build = cache.check_out(lab, shard.build.digest).await?;
        Ok(Self {
            lab,
            cache,
            build,
            held,
        })
    }

    /// Splits a shard into parts whose games fit in the cache beside the build. A game that is
    /// too large for that is a part of its own.
    pub(crate) async fn batches(&self, shard: &CompactShard) -> Vec<CompactShard> {
        let room = self.cache.limit().saturating_sub(self.build.tree.size());
        let mut batch_of = HashMap::new();
        let (mut last, mut used) = (0, 0_u64);
        for digest in shard.shard.targets.iter().filter_map(data_in_lab) {
            if batch_of.contains_key(&digest) {
                continue;
            }
            // A list that cannot be had is asked for again, and reported, with its files.
            let tree = self.cache.tree(self.lab, digest).await;
            let size = tree.as_ref().map_or(0, Tree::size);
            if used > 0 && used.saturating_add(size) > room {
                (last, used) = (last + 1, 0);
            }
            used = used.saturating_add(size);
            batch_of.insert(digest, last);
        }
        let batch = |target: &Target| data_in_lab(target).map_or(0, |digest| batch_of[&digest]);
        (0..=last)
            .map(|each| shard.part(|target| batch(target) == each))
            .collect()
    }

    /// Brings a batch's games here. They stay until the checkouts are dropped.
    pub(crate) async fn places(
        &self,
        batch: &Shard,
        context: &Context,
    ) -> Result<(Places, Vec<Checkout>), TransferError> {
        let (mut folders, mut checkouts) = (self.held.clone(), Vec::new());
        for target in &batch.targets {
            match (&target.data.home, target.data.digest) {
                (DataHome::Worker { .. }, _) => {}
                (_, None) => lacks_data(
                    target,
                    "its folder was not found when the run was planned",
                    context,
                ),
                (DataHome::Build { folder, .. }, _) => {
                    folders.insert(target.id.clone(), self.build.root.join(folder));
                }
                (DataHome::Lab, Some(digest)) => match self.cache.check_out(self.lab, digest).await
                {
                    Ok(checkout) => {
                        folders.insert(target.id.clone(), checkout.root.clone());
                        checkouts.push(checkout);
                    }
                    Err(TransferError::Link(LinkError::NotFound(reason))) => {
                        lacks_data(
                            target,
                            &format!("{reason}; `framelab targets push` sends it"),
                            context,
                        );
                    }
                    Err(error) => return Err(error),
                },
            }
        }
        let build_root = self.build.root.clone();
        Ok((
            Places {
                build_root,
                folders,
            },
            checkouts,
        ))
    }
}

fn data_in_lab(target: &Target) -> Option<Digest> {
    target
        .data
        .digest
        .filter(|_| target.data.home == DataHome::Lab)
}

fn lacks_data(target: &Target, reason: &str, context: &Context) {
    context.note(format!("no data for the target {:?}: {reason}", target.id));
}
