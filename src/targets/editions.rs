//! Whether a target's data still is the edition that it names.

use framelab_history::Error;
use framelab_history::catalogue::EditionCheck;
use framelab_report::printable;
use framelab_targets::Registered;
use serde::Serialize;

use crate::exit::Failure;
use crate::lab::location::LabDir;

/// Something to know about a target that no run is stopped by.
#[derive(Serialize)]
pub(super) struct Warning {
    target: String,
    message: String,
}

impl std::fmt::Display for Warning {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "target {:?}: {}", self.target, printable(&self.message))
    }
}

/// For each target, what the catalogue says of its edition. Without editions no lab is needed.
pub(super) fn check(
    lab: &LabDir,
    targets: &[Registered],
) -> Result<Vec<Option<EditionCheck>>, Failure> {
    if targets.iter().all(|it| it.target.edition.is_none()) {
        return Ok(vec![None; targets.len()]);
    }
    let opened = match framelab_history::Lab::open(&lab.dir) {
        Err(Error::NoLab(_)) => None,
        opened => Some(opened?),
    };
    let check = |registered: &Registered| {
        let Some(edition) = &registered.target.edition else {
            return Ok(None);
        };
        let folder = registered.folder.as_deref().filter(|_| registered.found);
        Ok(Some(match &opened {
            Some(lab) => lab.check_edition(edition, folder)?,
            None => EditionCheck {
                description: None,
                warning: Some(format!(
                    "its edition was not checked, as there is no lab in {:?}; --lab names one",
                    lab.dir
                )),
            },
        }))
    };
    targets.iter().map(check).collect()
}

pub(super) fn warnings(targets: &[Registered], checks: &[Option<EditionCheck>]) -> Vec<Warning> {
    let warning = |(registered, check): (&Registered, &Option<EditionCheck>)| {
        let message = check.as_ref()?.warning.clone()?;
        Some(Warning {
            target: registered.target.id.clone(),
            message,
        })
    };
    targets.iter().zip(checks).filter_map(warning).collect()
}
