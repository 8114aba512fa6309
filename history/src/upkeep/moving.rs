//! Moving a lab's blobs between its folder and a bucket. At every moment, the store that the lab
//! names has them all, and the same move can be made again to finish an interrupted one.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;

use framelab_model::Blob;
use rayon::prelude::*;
use serde::Serialize;

use super::{Upkeep, flush, sweep};
use crate::blobs::{Claim, StoreSettings, Stored};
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
        let mut settings = StoreSettings::read(dir)?;
        let id = crate::tokens::random(&lab)?;
        let known = |address: &BucketAddress| {
            let mut claims = settings.bucket.iter().chain(&settings.other);
            claims
                .find(|it| it.address.is_same_place(address))
                .map(|it| it.id)
        };
        let claim = to.map(|address| Claim {
            id: known(&address).unwrap_or(id),
            address,
        });
        let is_new =
            |other: Option<&Claim>| other.map(|it| it.id) == claim.as_ref().map(|it| it.id);
        let (from, to) = (
            Blobs::new(dir, settings.bucket.as_ref()),
            Blobs::new(dir, claim.as_ref()),
        );
        let is_there = is_new(settings.bucket.as_ref());
        if let Some(bucket) = to.in_bucket() {
            // At another endpoint, only the lab's own mark shows that it is the same bucket.
            let has_moved = is_there && settings.bucket != claim && !takes_over;
            bucket.expect_free(takes_over)?;
            if has_moved && bucket.reach().is_err() {
                return Err(Error::Invalid(format!(
                    "the lab's blobs are in {} at another endpoint: move them to the disk first, or to another prefix",
                    bucket.address()
                )));
            }
        }
        if !is_there {
            from.reach_bucket()?;
        }
        if let Some(other) = settings.other.take_if(|it| !is_new(Some(it))) {
            give_up(dir, &other)?;
        }
        match is_there {
            true => settings.bucket.clone_from(&claim),
            false => settings.other.clone_from(&claim),
        }
        settings.write(dir)?;
        to.in_bucket().map(|bucket| bucket.mark()).transpose()?;

        let mut moved = Moved::default();
        if !is_there {
            let there = to.stored()?;
            if takes_over {
                // Whatever is found damaged is copied again.
                let check = |it: &Stored| drop(to.check(it.blob));
                to.unless_outage(|| {
                    there.par_iter().for_each(check);
                    Ok(())
                })?;
            }
            moved.damaged = copy(&from, &to)?;
            let switch = || {
                let damaged = copy(&from, &to)?;
                flush(dir).map_err(Error::io(dir))?;
                settings.other = std::mem::replace(&mut settings.bucket, claim.clone());
                settings.write(dir).map(|()| damaged)
            };
            let Some(damaged) = lab.alone(switch)? else {
                moved.holdings = holdings(&to)?;
                return Ok(moved);
            };
            moved.damaged = damaged;
        }
        if let Some(old) = settings.other.take() {
            give_up(dir, &old)?;
            settings.write(dir)?;
        }
        if to.in_bucket().is_some() {
            let folder = Blobs::new(dir, None);
            let damaged: HashSet<Blob> = copy(&folder, &to)?.into_iter().collect();
            sweep::remove(
                &folder,
                &folder.stored()?,
                |it| !damaged.contains(&it.blob),
                false,
            )?;
        }
        (moved.is_finished, moved.holdings) = (true, holdings(&to)?);
        Ok(moved)
    }
}

fn give_up(dir: &Path, claim: &Claim) -> Result<()> {
    crate::blobs::Bucket::new(dir, claim.clone()).give_up()
}
