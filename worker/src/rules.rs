//! A target's patterns, compiled once for all its cases.

use framelab_judge::log::{BadPattern, Checks};
use framelab_model::{BuildKind, Driver, Target};

use crate::driver::{self, Pattern};

pub(crate) struct Rules {
    pub checks: Checks,
    pub frames: Option<Pattern>,
    pub traces: Option<Pattern>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum BadRules {
    #[error(transparent)]
    Log(#[from] BadPattern),
    #[error(transparent)]
    Files(#[from] globset::Error),
}

impl Rules {
    pub fn of(target: &Target, kind: BuildKind) -> Result<Self, BadRules> {
        let frames = match &target.driver {
            Driver::Command(driver) => driver.frames.as_deref(),
            Driver::Scummvm(_) => None,
        };
        let of_page = target
            .browser
            .as_ref()
            .map(|_| driver::browser::log_rules(&target.log));
        Ok(Self {
            checks: Checks::new(
                of_page.as_ref().unwrap_or(&target.log),
                driver::dialect(target),
            )?,
            frames: frames.map(Pattern::new).transpose()?,
            traces: driver::trace_files(target, kind)
                .map(Pattern::new)
                .transpose()?,
        })
    }
}
