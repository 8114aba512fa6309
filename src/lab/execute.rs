//! Running a shard on this machine, until it is done or the user stops it.

use std::num::NonZeroUsize;
use std::sync::Arc;

use framelab_history::Lab;
use framelab_model::{Blob, CompactShard, LabLink, Plan, RunId};
use framelab_worker::{Isolation, LocalBuild, Options, Places, Summary};
use tokio_util::sync::CancellationToken;

use super::progress::Progress;
use crate::exit::Failure;
use crate::targets::Prepared;

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "This machine")]
pub struct MachineArgs {
    /// Cases to run at once [default: four per core, since engines mostly sleep]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// How cases are kept from the game's files: auto, overlay or copy [default: auto]
    #[arg(long, value_name = "MODE", env = "FRAMELAB_ISOLATION")]
    pub isolation: Option<Isolation>,
    /// Do not show ScummVM the baseline's frames, which spares it writing those that are equal
    #[arg(long)]
    pub no_seed_frames: bool,
}

impl MachineArgs {
    pub fn options(&self) -> Options {
        let usual = Options::default();
        Options {
            jobs: self.jobs.map_or(usual.jobs, NonZeroUsize::get),
            isolation: self.isolation.unwrap_or(usual.isolation),
            seed_frames: !self.no_seed_frames,
            ..usual
        }
    }

    /// Records a plan in a lab on this machine, with the files that its checks need.
    pub fn plan(lab: &Lab, plan: &Plan, prepared: &Prepared) -> Result<RunId, Failure> {
        Self::store_attachments(lab, prepared)?;
        // The dashboard holds a target to its edition by this list of its files.
        let editions = plan
            .targets
            .iter()
            .map(|planned| &planned.target)
            .filter(|target| target.edition.is_some());
        for tree in editions.filter_map(|target| prepared.trees.get(&target.data.digest?)) {
            lab.blobs().add(&tree.to_blob())?;
        }
        Ok(lab.plan(plan)?)
    }

    /// Gives the lab the expected files and reference pictures that it lacks.
    pub fn store_attachments(lab: &Lab, prepared: &Prepared) -> Result<(), Failure> {
        for (digest, path) in &prepared.attachments {
            for blob in lab.blobs().missing(&[Blob::file(*digest)]) {
                lab.blobs().put_file(blob, path)?;
            }
        }
        Ok(())
    }

    /// Runs the cases of a run, or of one of its shards, that have no result yet.
    pub fn run_here(
        &self,
        lab: &Lab,
        run: RunId,
        shard: Option<u32>,
        build: &LocalBuild,
        prepared: &Prepared,
    ) -> Result<Summary, Failure> {
        let places = Places {
            build_root: build.root.clone(),
            folders: prepared.folders.clone(),
        };
        let shard = lab.compact_shard(run, shard)?;
        runtime()?.block_on(async {
            work(
                Arc::new(lab.clone()),
                shard,
                places,
                self.options(),
                stop_on_signal()?,
            )
            .await
        })
    }
}

/// A runtime for commands that mostly wait.
pub fn runtime() -> Result<tokio::runtime::Runtime, Failure> {
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .enable_all()
        .build()
        .map_err(Failure::lab)
}

/// Runs a shard, with its progress on standard error.
pub async fn work(
    lab: Arc<dyn LabLink>,
    shard: CompactShard,
    places: Places,
    options: Options,
    stop: CancellationToken,
) -> Result<Summary, Failure> {
    let progress = Arc::new(Progress::start(&shard.shard));
    let listener = Arc::clone(&progress);
    let summary = framelab_worker::run_shard(
        lab,
        shard,
        places,
        options,
        move |event| listener.tell(&event),
        stop,
    )
    .await;
    progress.finish();
    summary.map_err(Failure::lab)
}

/// A token that Ctrl-C, a plain `kill` or a closed terminal cancels.
#[cfg(unix)]
pub fn stop_on_signal() -> Result<CancellationToken, Failure> {
    use tokio::signal::unix::{SignalKind, signal};

    let stop = CancellationToken::new();
    for kind in [
        SignalKind::interrupt(),
        SignalKind::terminate(),
        SignalKind::hangup(),
    ] {
        let (mut signal, stop) = (signal(kind).map_err(Failure::lab)?, stop.clone());
        tokio::spawn(async move { signal.recv().await.inspect(|()| stop.cancel()) });
    }
    Ok(stop)
}

#[cfg(not(unix))]
pub fn stop_on_signal() -> Result<CancellationToken, Failure> {
    Err(Failure::usage("running cases needs Linux"))
}
