//! Keeps results apart that came from one build on different system libraries.

use std::path::Path;

use framelab_model::Digest;
use framelab_worker::LocalBuild;

use crate::targets::Prepared;

/// None where the machine cannot say which libraries the engine gets.
pub fn of(build: &LocalBuild, prepared: &Prepared, cache: &Path) -> Option<Digest> {
    let targets = prepared.targets.iter().map(|planned| &planned.target);
    let found = build.environment(targets, cache);
    found
        .inspect_err(|error| tracing::info!("ldd did not list the engine's libraries: {error}"))
        .ok()
}
