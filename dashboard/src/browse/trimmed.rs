//! Runs from which `gc` has dropped the quiet cases. What they lack is unknown, and not absent.

use framelab_history::{Error, Lab};
use framelab_model::RunId;
use framelab_report::describe;

use crate::web::Problem;

/// Adds to a "not found" in a trimmed run that `gc` may be the reason.
pub(crate) fn explain(lab: &Lab, run: RunId, error: Error) -> Problem {
    match (&error, note(lab, run)) {
        (Error::NotFound(_), Ok(Some(note))) => Problem::not_found(format!("{error}, but {note}")),
        _ => error.into(),
    }
}

/// Refuses a trimmed run, for work that needs all its cases.
pub(crate) fn refuse(lab: &Lab, run: RunId) -> Result<(), Problem> {
    note(lab, run)?.map_or(Ok(()), |note| {
        Err(Problem::bad_request(format!(
            "run {run} cannot be compared: {note}"
        )))
    })
}

fn note(lab: &Lab, run: RunId) -> Result<Option<String>, Error> {
    Ok(describe::trimmed(&lab.summary(run)?.counts))
}
