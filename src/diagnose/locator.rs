//! Finds a stored result's build and game again: where they were, if they are unchanged, and
//! otherwise in the lab.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use framelab_model::{Build, BuildKind, DataHome, LabLink, LinkError, Origin, Target};
use framelab_worker::LocalBuild;
use framelab_worker::remote::{Cache, Checkout, TransferError};

use crate::exit::Failure;
use crate::lab::engine::EngineArgs;
use crate::targets::Selection;

pub struct BuildLocator {
    lab: Arc<dyn LabLink>,
    folder: PathBuf,
    cache: Cache,
    /// The cache keeps a folder for as long as its checkout is held.
    held: Vec<Checkout>,
}

impl BuildLocator {
    pub fn new(lab: Arc<dyn LabLink>, cache: &Path) -> Result<Self, Failure> {
        Ok(Self {
            lab,
            folder: cache.to_owned(),
            cache: Cache::open(cache, Cache::DEFAULT_LIMIT)?,
            held: Vec::new(),
        })
    }

    /// None if neither this machine nor the lab has it.
    pub async fn build(
        &mut self,
        build: &Build,
        origin: &Origin,
    ) -> Result<Option<LocalBuild>, Failure> {
        let exe = (build.kind == BuildKind::Folder).then(|| build.exe.clone());
        let here = origin.engine.as_ref().and_then(|path| {
            EngineArgs {
                engine: Some(path.into()),
                exe,
            }
            .resolve(&self.folder)
            .ok()
        });
        if let Some(found) = here.filter(|found| found.is(build)) {
            return Ok(Some(found));
        }
        let checkout = self.check_out(build.digest).await?;
        Ok(checkout.map(|it| LocalBuild {
            build: build.clone(),
            tree: it.tree.clone(),
            root: it.root.clone(),
        }))
    }

    /// A target's folder with the very data that it ran on; none where it comes with the build.
    /// `file` is a target file that may say where that data is.
    pub async fn game(
        &mut self,
        target: &Target,
        file: Option<PathBuf>,
    ) -> Result<Option<PathBuf>, Failure> {
        if matches!(target.data.home, DataHome::Build { .. }) {
            return Ok(None);
        }
        let mut why = "no target file says where it is".to_owned();
        if file.is_some() {
            let mut selection = Selection::default();
            (selection.file.targets, selection.file.target) = (file, vec![target.id.clone()]);
            match selection.prepare(None, &self.folder) {
                Ok(mut prepared)
                    if prepared.targets.iter().any(|now| {
                        now.target.id == target.id && now.target.data == target.data
                    }) =>
                {
                    if let Some(folder) = prepared.folders.remove(&target.id) {
                        return Ok(Some(folder));
                    }
                }
                Ok(prepared) => {
                    why = format!(
                        "the folder that {} names is missing or has changed",
                        prepared.file.display()
                    )
                }
                Err(failure) => why = failure.to_string(),
            }
        }
        if let Some(digest) = target.data.digest
            && let Some(checkout) = self.check_out(digest).await?
        {
            return Ok(Some(checkout.root.clone()));
        }
        Err(Failure::usage(format!(
            "the lab does not hold the data of the target {:?}, and {why}: name a target file that has it with --targets",
            target.id
        )))
    }

    async fn check_out(
        &mut self,
        digest: framelab_model::Digest,
    ) -> Result<Option<&Checkout>, Failure> {
        match self.cache.check_out(&*self.lab, digest).await {
            Ok(checkout) => self.held.push(checkout),
            Err(TransferError::Link(LinkError::NotFound(_))) => return Ok(None),
            Err(error) => return Err(error.into()),
        }
        Ok(self.held.last())
    }
}

impl Drop for BuildLocator {
    fn drop(&mut self) {
        self.cache.trim();
    }
}
