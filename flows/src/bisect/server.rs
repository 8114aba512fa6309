//! A bisection of a change on a server. It runs here, with the server's game and builds.

use std::sync::Arc;

use framelab_model::{Bisection, CaseKey, Commit, Origin, RunId, Suspects};
use framelab_worker::LocalBuild;
use framelab_worker::remote::RemoteLab;

use crate::Result;
use crate::locator::BuildLocator;

pub(super) struct Server {
    pub lab: Arc<RemoteLab>,
    pub run: RunId,
    /// Those of the run's change.
    pub suspects: Option<Suspects>,
    pub locator: BuildLocator,
}

impl Server {
    pub(super) async fn build_of(&mut self, commit: &Commit) -> Result<Option<LocalBuild>> {
        let builds = self
            .lab
            .client()
            .builds_of_commit(self.run, &commit.id)
            .await?;
        for build in builds.iter().filter(|build| build.is_reusable()) {
            if let found @ Some(_) = self.locator.build(build, &Origin::default()).await? {
                return Ok(found);
            }
        }
        Ok(None)
    }

    pub(super) async fn record(&self, key: &CaseKey, commits: &[Commit]) -> Result<bool> {
        let answer = Bisection::new(key.clone(), commits.to_vec());
        Ok(self
            .lab
            .client()
            .record_bisection(self.run, &answer)
            .await?)
    }
}
