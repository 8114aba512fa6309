//! How the site gets at a movie's content, without knowing its format.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use framelab_history::Lab;
use framelab_model::{CaseKey, RunId};
use serde_json::Value;

type Read = dyn Fn(&Lab, (RunId, &CaseKey), Option<&str>) -> Result<Value, String> + Send + Sync;

/// Gives the score, cast and scripts of a case's movie, or of a named one of its game; or why not.
#[derive(Clone)]
pub struct Movies(Arc<AssertUnwindSafe<Box<Read>>>);

impl Movies {
    pub fn new(
        read: impl Fn(&Lab, (RunId, &CaseKey), Option<&str>) -> Result<Value, String>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Self(Arc::new(AssertUnwindSafe(Box::new(read))))
    }

    pub(crate) fn outline(
        &self,
        lab: &Lab,
        case: (RunId, &CaseKey),
        movie: Option<&str>,
    ) -> Result<Value, String> {
        self.0.0(lab, case, movie)
    }
}

impl fmt::Debug for Movies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Movies")
    }
}
