//! Moving a lab's blobs between its folder and a bucket. At every moment, the store that the lab
//! names has them all, and the same move can be made again to finish an interrupted one.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;

use framelab_model::Blob;
use rayon::prelude::*;
use serde::Serialize;

use super::{Upkeep, flush, sweep};
use crate::blobs::{Bucket, Claim, StoreSettings};
use crate::{Blobs, BucketAddress, Error, Lab, Result};

/// Where a lab's blobs are, and how much they come to.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Holdings {
    /// None for the lab's own folder.
    pub bucket: Option<BucketAddress>,
    pub blobs: usize,
    pub bytes: u64,
}

/// What a move did.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Moved {
    /// Otherwise the lab is in use. It then goes on with its old store, and the new one has copies.
    pub is_finished: bool,
    /// Of the new store.
    pub holdings: Holdings,
    /// Too damaged to be copied. A run that produces one mends it.
    pub damaged: Vec<Blob>,
}

fn holdings(blobs: &Blobs) -> Result<Holdings> {
    let stored = blobs.stored()?;
    Ok(Holdings {
        bucket: blobs.bucket().cloned(),
        blobs: stored.len(),
        bytes: stored.iter().map(|it| it.bytes).sum(),
    })
}

fn copy(from: &Blobs, to: &Blobs) -> Result<Vec<Blob>> {
    from.copy_all(&Vec::from_iter(from.stored()?.iter().map(|it| it.blob)), to)
}

impl Upkeep<'_> {
    /// Counts the blobs.
    pub fn holdings(&self) -> Result<Holdings> {
        holdings(self.lab.blobs())
    }
}

impl Lab {
    /// Moves the blobs of the lab in `dir` into a bucket, or with none into that folder. Others may
    /// use the lab while they are copied, but the move is finished only if nobody does at its end.
    /// `takes_over` allows a bucket that names another lab.
    pub fn move_blobs(dir: &Path, to: Option<BucketAddress>, takes_over: bool) -> Result<Moved> {
        let lab = Self::open(dir)?;
        let dir = lab.dir();
        let _held = lab.upkeep().upkeep_lock(File::lock)?;
        let settings = StoreSettings::read(dir)?;
        let claim = to
            .map(|address| claim_on(&lab, &settings, address))
            .transpose()?;
        Move {
            from: Blobs::new(dir, settings.bucket.as_ref()),
            to: Blobs::new(dir, claim.as_ref()),
            lab: &lab,
            settings,
            claim,
            takes_over,
        }
        .run()
    }
}

/// One that the lab has already keeps its id.
fn claim_on(lab: &Lab, settings: &StoreSettings, address: BucketAddress) -> Result<Claim> {
    let mut claims = settings.bucket.iter().chain(&settings.other);
    let known = claims.find(|it| it.address.is_same_place(&address));
    let id = known.map_or_else(|| crate::tokens::random(lab), |it| Ok(it.id))?;
    Ok(Claim { address, id })
}

struct Move<'a> {
    lab: &'a Lab,
    settings: StoreSettings,
    from: Blobs,
    to: Blobs,
    /// On the new store. None for the lab's folder.
    claim: Option<Claim>,
    takes_over: bool,
}

impl Move<'_> {
    fn run(mut self) -> Result<Moved> {
        let has_switched = self.is_new_store(self.settings.bucket.as_ref());
        self.claim_new_store(has_switched)?;
        let mut moved = Moved {
            is_finished: has_switched,
            ..Moved::default()
        };
        if !has_switched {
            self.check_new_store()?;
            moved.damaged = copy(&self.from, &self.to)?;
            if let Some(damaged) = self.lab.alone(|| self.switch())? {
                (moved.is_finished, moved.damaged) = (true, damaged);
            }
        }
        if moved.is_finished {
            self.give_up_other_bucket()?;
            self.empty_folder()?;
        }
        moved.holdings = holdings(&self.to)?;
        Ok(moved)
    }

    fn is_new_store(&self, claim: Option<&Claim>) -> bool {
        claim.map(|it| it.id) == self.claim.as_ref().map(|it| it.id)
    }

    /// The lab records a bucket before it marks it, so that a kill leaves none marked and unknown.
    fn claim_new_store(&mut self, has_switched: bool) -> Result<()> {
        if let Some(bucket) = self.to.in_bucket() {
            bucket.expect_free(self.takes_over)?;
            if has_switched && self.settings.bucket != self.claim {
                bucket.expect_same()?;
            }
        }
        if !has_switched {
            self.from.reach_bucket()?;
        }
        if !self.is_new_store(self.settings.other.as_ref()) {
            self.give_up_other_bucket()?;
        }
        match has_switched {
            true => self.settings.bucket.clone_from(&self.claim),
            false => self.settings.other.clone_from(&self.claim),
        }
        self.settings.write(self.lab.dir())?;
        self.to.in_bucket().map_or(Ok(()), Bucket::mark)
    }

    /// Learns what it holds. Another lab's blobs are read, so that the damaged ones are copied again.
    fn check_new_store(&self) -> Result<()> {
        let there = self.to.stored()?;
        self.to.unless_outage(|| {
            if self.takes_over {
                there.par_iter().for_each(|it| drop(self.to.check(it.blob)));
            }
            Ok(())
        })
    }

    /// Copies what has come meanwhile, and gives the damaged blobs.
    fn switch(&mut self) -> Result<Vec<Blob>> {
        let (damaged, dir) = (copy(&self.from, &self.to)?, self.lab.dir());
        flush(dir).map_err(Error::io(dir))?;
        self.settings.other = std::mem::replace(&mut self.settings.bucket, self.claim.clone());
        self.settings.write(dir).map(|()| damaged)
    }

    fn give_up_other_bucket(&mut self) -> Result<()> {
        let Some(other) = self.settings.other.take() else {
            return Ok(());
        };
        Bucket::new(self.lab.dir(), other).give_up()?;
        self.settings.write(self.lab.dir())
    }

    /// Removes from the lab's folder what its bucket has.
    fn empty_folder(&self) -> Result<()> {
        if self.claim.is_some() {
            let folder = Blobs::new(self.lab.dir(), None);
            let damaged: HashSet<Blob> = copy(&folder, &self.to)?.into_iter().collect();
            sweep::remove(
                &folder,
                &folder.stored()?,
                |it| !damaged.contains(&it.blob),
                false,
            )?;
        }
        Ok(())
    }
}
