//! One case on one build, as a run that is nobody's baseline.

use std::path::PathBuf;

use framelab_history::Lab;
use framelab_model::{
    CaseKey, Confirm, DataHome, Plan, PlannedTarget, Revision, RunId, RunKind, Target,
};
use framelab_worker::{LocalBuild, Places};

use crate::shard::run_locally;
use crate::{Context, Result, Shortfall};

/// The case under study.
#[derive(Debug, Clone)]
pub(crate) struct Subject {
    /// With that one case.
    pub target: Target,
    /// None where the data comes with the build.
    pub folder: Option<PathBuf>,
}

impl Subject {
    pub(crate) fn key(&self) -> CaseKey {
        CaseKey::new(&self.target.id, &self.target.cases[0].name)
    }

    /// The folder that it runs in on a build.
    pub(crate) fn folder_on(&self, build: &LocalBuild) -> Option<PathBuf> {
        match &self.target.data.home {
            DataHome::Build { folder, .. } => {
                Some(build.root.join(folder)).filter(|folder| folder.is_dir())
            }
            _ => self.folder.clone(),
        }
    }

    /// A plan of it alone. With no ancestors, every frame that it draws is kept exactly.
    pub(crate) fn plan(&self, build: &framelab_model::Build, kind: RunKind, series: &str) -> Plan {
        Plan {
            kind,
            series: series.to_owned(),
            revision: Revision {
                ancestors: Some(Vec::new()),
                ..Revision::default()
            },
            confirm: Confirm {
                attempts: 1,
                budget: None,
            },
            ..Plan::new(
                build.clone(),
                vec![PlannedTarget {
                    target: self.target.clone(),
                    filtered: true,
                }],
            )
        }
    }

    pub(crate) async fn run(
        &self,
        lab: &Lab,
        plan: &Plan,
        build: &LocalBuild,
        context: &Context,
    ) -> Result<RunId> {
        let run = lab.plan(plan)?;
        let folders = self
            .folder_on(build)
            .map(|folder| (self.target.id.clone(), folder));
        let places = Places {
            build_root: build.root.clone(),
            folders: folders.into_iter().collect(),
        };
        if run_locally(lab, run, places, context).await?.stopped {
            return Err(Shortfall::Stopped.into());
        }
        Ok(run)
    }
}
