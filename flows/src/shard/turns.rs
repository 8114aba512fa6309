//! Finding a baseline's build, to be played in turns with a case whose cost has risen.

use std::collections::hash_map::{Entry, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use framelab_history::Lab;
use framelab_model::{Build, CaseKey, Digest, LabLink, LinkError, Origin, Reply, RunId};
use framelab_worker::EarlierBuilds;
use framelab_worker::remote::RemoteLab;
use tokio::sync::Mutex;

use super::Link;
use crate::locator::BuildLocator;
use crate::{Context, Result};

enum Source {
    Local(Lab),
    Server(Arc<RemoteLab>),
}

pub(super) struct Turns {
    source: Source,
    lab: Arc<dyn LabLink>,
    run: RunId,
    context: Context,
    found: Mutex<Found>,
}

#[derive(Default)]
struct Found {
    roots: HashMap<Digest, Option<PathBuf>>,
    /// Each keeps what it has fetched for as long as it lives.
    locators: Vec<BuildLocator>,
}

impl Turns {
    pub(super) fn new(
        link: &Link<'_>,
        lab: Arc<dyn LabLink>,
        run: RunId,
        context: &Context,
    ) -> Self {
        Self {
            source: match link {
                Link::Local(lab) => Source::Local(Lab::clone(lab)),
                Link::Server(server) => Source::Server(server.lab.clone()),
            },
            lab,
            run,
            context: context.clone(),
            found: Mutex::default(),
        }
    }

    async fn find(&self, key: &CaseKey) -> Result<Option<(Build, PathBuf)>> {
        let wanted = match &self.source {
            Source::Local(lab) => lab.fleet().earlier_build(self.run, key)?,
            Source::Server(server) => {
                let build = server.client().earlier_build(self.run, key).await?;
                build.map(|build| (build, Origin::default()))
            }
        };
        let Some((build, origin)) = wanted else {
            return Ok(None);
        };
        let Found { roots, locators } = &mut *self.found.lock().await;
        if let Entry::Vacant(entry) = roots.entry(build.digest) {
            let mut locator = BuildLocator::new(self.lab.clone(), &self.context)?;
            entry.insert(locator.build(&build, &origin).await?.map(|it| it.root));
            locators.push(locator);
        }
        Ok(roots[&build.digest].clone().map(|root| (build, root)))
    }
}

impl EarlierBuilds for Turns {
    fn of<'a>(&'a self, key: &'a CaseKey) -> Reply<'a, Option<(Build, PathBuf)>> {
        Box::pin(async {
            self.find(key)
                .await
                .map_err(|error| LinkError::Failed(error.with_causes()))
        })
    }
}
