//! Keeps results apart that came from one build on different system libraries.

use std::path::Path;

use framelab_history::Lab;
use framelab_history::browse::{RunFilter, Window};
use framelab_model::{Digest, Plan};
use framelab_worker::LocalBuild;

use crate::exit::Failure;
use crate::targets::Prepared;

/// How many of a build's newest runs `--reuse` searches.
const MAX_SOURCES: u32 = 20;

/// None where the machine cannot say which libraries the engine gets.
pub fn of(build: &LocalBuild, prepared: &Prepared, cache: &Path) -> Option<Digest> {
    let targets = prepared.targets.iter().map(|planned| &planned.target);
    let found = build.environment(targets, cache);
    found
        .inspect_err(|error| tracing::info!("ldd did not list the engine's libraries: {error}"))
        .ok()
}

/// Whether every run that `--reuse` would search had the plan's environment.
pub fn is_unchanged(lab: &Lab, plan: &Plan) -> Result<bool, Failure> {
    let filter = RunFilter {
        build: Some(plan.build.digest),
        ..RunFilter::default()
    };
    for summary in lab.list_runs(&filter, Window::first(MAX_SOURCES))?.items {
        if lab.origin(summary.run)?.environment != plan.origin.environment {
            return Ok(false);
        }
    }
    Ok(true)
}
