//! What all attempts on one build share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use framelab_model::{Build, BuildKind, LabLink, Tree};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use crate::driver::seeds::Seeding;
use crate::isolation::{Games, Isolation, Scratch, Slot};
use crate::store::Store;
use crate::{Options, Places, Sandbox, WorkError};

/// A build on this machine.
pub(crate) struct Program {
    pub root: PathBuf,
    pub engine: PathBuf,
    pub kind: BuildKind,
    /// The user's folders, which no case may write to.
    pub read_only: Vec<PathBuf>,
}

impl Program {
    pub fn new(build: &Build, root: &Path, mut read_only: Vec<PathBuf>) -> Result<Self, WorkError> {
        let exe = Tree::decode_path(&build.exe)
            .map_err(|error| WorkError::BadShard(error.to_string()))?;
        let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
        // The folder of a lone program is not the lab's to lock: it may be the user's home.
        read_only.extend((build.kind == BuildKind::Folder).then(|| root.clone()));
        Ok(Self {
            engine: root.join(exe),
            root,
            kind: build.kind,
            read_only,
        })
    }
}

pub(crate) struct ShardContext {
    pub program: Program,
    pub isolation: Isolation,
    pub sandbox: Sandbox,
    pub seeding: Option<Seeding>,
    pub store: Store,
    pub stop: CancellationToken,
    pub scratch: Scratch,
}

impl ShardContext {
    pub fn new(
        (lab, runtime): (Arc<dyn LabLink>, Handle),
        build: &Build,
        places: &Places,
        options: &Options,
        stop: CancellationToken,
    ) -> Result<(Self, Games), WorkError> {
        let isolation = match options.sandbox.is_strict {
            true => Isolation::Overlay,
            false => options.isolation,
        };
        let scratch = Scratch::new(&options.scratch)?;
        let games = Games::new(&places.folders, scratch.path(), isolation);
        let context = Self {
            program: Program::new(build, &places.build_root, games.folders())?,
            isolation,
            sandbox: options.sandbox.clone(),
            seeding: options.seed_frames.then(Seeding::default),
            store: Store::new(lab, runtime, stop.clone(), scratch.path().to_owned()),
            stop,
            scratch,
        };
        Ok((context, games))
    }

    /// The folder of one of the jobs that run at once.
    pub fn slot(&self, number: usize) -> Slot {
        Slot::new(self.scratch.path().join(format!("job-{number:04}")))
    }
}
