//! The paths of the pages, without the prefix. Names go in the query, since they may hold
//! slashes, and proxies decode those in a path.

use framelab_model::{CaseKey, Digest, RunId};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

/// Text as a path segment or a query value.
pub(crate) fn encode(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// A path with one more query parameter.
pub(crate) fn with(path: &str, key: &str, value: impl ToString) -> String {
    let joint = if path.contains('?') { '&' } else { '?' };
    format!("{path}{joint}{key}={}", encode(&value.to_string()))
}

fn with_case(path: &str, key: &CaseKey) -> String {
    with(&with(path, "target", &key.target), "case", &key.case)
}

pub(crate) fn run(run: RunId) -> String {
    format!("/runs/{run}")
}

/// The viewer, on a case of a run against its baseline. Add `against` for another run.
pub(crate) fn case(run: RunId, key: &CaseKey) -> String {
    with_case(&format!("/runs/{run}/case"), key)
}

/// A target's cases by runs.
pub(crate) fn history(target: &str) -> String {
    with("/history", "target", target)
}

/// Every picture that a case has shown.
pub(crate) fn case_history(key: &CaseKey) -> String {
    with_case("/history/case", key)
}

pub(crate) fn picture(digest: Digest) -> String {
    format!("/api/v1/pictures/{digest}?visible=true")
}

/// A short film of a playthrough's change.
pub(crate) fn clip(run: RunId, key: &CaseKey) -> String {
    with_case(&format!("/api/v1/runs/{run}/case/clip"), key)
}
