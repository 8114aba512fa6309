//! Whether a target's data still is the edition that it names.

use std::path::Path;

use framelab_history::Lab;
use framelab_history::catalogue::EditionCheck;
use framelab_report::printable;
use framelab_targets::{Registered, TargetFile};
use serde::Serialize;

use crate::Result;

/// Something to know about a target that no run is stopped by.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct EditionWarning {
    /// None where it is about a file as a whole.
    target: Option<String>,
    message: String,
}

impl std::fmt::Display for EditionWarning {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Some(target) = &self.target {
            write!(f, "target {target:?}: ")?;
        }
        f.write_str(&printable(&self.message))
    }
}

/// For each target, what the catalogue says of its edition. Without editions no lab is needed.
pub(super) fn check(lab: &Path, targets: &[Registered]) -> Result<Vec<Option<EditionCheck>>> {
    if targets.iter().all(|it| it.target.edition.is_none()) {
        return Ok(vec![None; targets.len()]);
    }
    let opened = match Lab::open(lab) {
        Err(framelab_history::Error::NoLab(_)) => None,
        opened => Some(opened?),
    };
    let check = |registered: &Registered| {
        let Some(edition) = &registered.target.edition else {
            return Ok(None);
        };
        let folder = registered.folder.as_deref().filter(|_| registered.found);
        Ok(Some(match &opened {
            Some(lab) => lab.editions().check_edition(edition, folder)?,
            None => EditionCheck {
                description: None,
                warning: Some(format!(
                    "its edition was not checked, as there is no lab in {lab:?}; --lab names one"
                )),
            },
        }))
    };
    targets.iter().map(check).collect()
}

/// The file's own warnings, and then those about editions.
pub(super) fn warnings(
    file: &TargetFile,
    targets: &[Registered],
    checks: &[Option<EditionCheck>],
) -> Vec<EditionWarning> {
    let warning = |(registered, check): (&Registered, &Option<EditionCheck>)| {
        let message = check.as_ref()?.warning.clone()?;
        Some(EditionWarning {
            target: Some(registered.target.id.clone()),
            message,
        })
    };
    let own = file.warnings.iter().map(|it| EditionWarning {
        target: None,
        message: it.to_string(),
    });
    own.chain(targets.iter().zip(checks).filter_map(warning))
        .collect()
}
