//! Finds a stored result's build and game again: where they were, if they are unchanged, and
//! otherwise in the lab.

use std::path::PathBuf;
use std::sync::Arc;

use framelab_model::{Build, DataHome, LabLink, LinkError, Origin, Target};
use framelab_worker::LocalBuild;
use framelab_worker::remote::{Cache, Checkout, TransferError};

use crate::targets::Selection;
use crate::{Context, Engine, Refusal, Result};

pub(crate) struct BuildLocator {
    lab: Arc<dyn LabLink>,
    context: Context,
    cache: Cache,
    /// The cache keeps a folder for as long as its checkout is held.
    held: Vec<Checkout>,
}

impl BuildLocator {
    pub(crate) fn new(lab: Arc<dyn LabLink>, context: &Context) -> Result<Self> {
        Ok(Self {
            lab,
            context: context.clone(),
            cache: Cache::open(&context.cache, Cache::DEFAULT_LIMIT)?,
            held: Vec::new(),
        })
    }

    /// None if neither this machine nor the lab has it.
    pub(crate) async fn build(
        &mut self,
        build: &Build,
        origin: &Origin,
    ) -> Result<Option<LocalBuild>> {
        let engine = origin
            .engine
            .as_ref()
            .map(|path| Engine::of_stored(build, path.into()));
        let here = engine.and_then(|engine| engine.resolve(&self.context.cache).ok());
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
    pub(crate) async fn game(
        &mut self,
        target: &Target,
        file: Option<PathBuf>,
    ) -> Result<Option<PathBuf>> {
        if matches!(target.data.home, DataHome::Build { .. }) {
            return Ok(None);
        }
        let mut why = "no target file says where it is".to_owned();
        if file.is_some() {
            let selection = Selection {
                targets: vec![target.id.clone()],
                ..Selection::of_file(file)
            };
            match selection.prepare(None, &self.context) {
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
                Err(error) => why = error.with_causes(),
            }
        }
        if let Some(digest) = target.data.digest
            && let Some(checkout) = self.check_out(digest).await?
        {
            return Ok(Some(checkout.root.clone()));
        }
        Err(Refusal::DataNotFound {
            target: target.id.clone(),
            why,
        }
        .into())
    }

    async fn check_out(&mut self, digest: framelab_model::Digest) -> Result<Option<&Checkout>> {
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
