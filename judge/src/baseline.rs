//! Which earlier results a case is compared with.

use std::sync::Arc;

use framelab_model::{Output, RunId};

/// A case's result in an ancestor run that really ran it.
#[derive(Debug, Clone)]
pub struct Past {
    pub run: RunId,
    /// What it produced; never empty. Only a flaky result has more than one, the usual one first.
    pub variants: Vec<Arc<Output>>,
}

impl Past {
    fn complete_variant(&self) -> Option<&Output> {
        self.variants
            .iter()
            .map(Arc::as_ref)
            .find(|output| output.complete)
    }
}

/// What a case is compared with.
#[derive(Debug, Clone)]
pub struct Baseline {
    /// For the outcome and the errors.
    pub nearest: Past,
    /// For frames and replayed output, so that a spell of crashes hides nothing. It is `nearest`
    /// where that is complete, or where no ancestor is.
    pub played: Past,
}

impl Baseline {
    /// One result as the whole baseline.
    pub fn only(past: Past) -> Self {
        Self {
            nearest: past.clone(),
            played: past,
        }
    }

    /// Chooses among a case's results, nearest first, and reads no more of them than it must.
    pub fn choose<E>(
        mut results: impl Iterator<Item = Result<Past, E>>,
    ) -> Result<Option<Self>, E> {
        let Some(nearest) = results.next().transpose()? else {
            return Ok(None);
        };
        if nearest.complete_variant().is_none() {
            for played in results {
                let played = played?;
                if played.complete_variant().is_some() {
                    return Ok(Some(Self { nearest, played }));
                }
            }
        }
        Ok(Some(Self::only(nearest)))
    }

    /// The output whose frames a worker compares with.
    pub fn frames_output(&self) -> &Output {
        self.played
            .complete_variant()
            .unwrap_or(&self.played.variants[0])
    }

    /// The output whose frames go with one of the nearest result's variants.
    pub(crate) fn played_for<'a>(&'a self, variant: &'a Output) -> &'a Output {
        if variant.complete {
            variant
        } else {
            self.played.complete_variant().unwrap_or(variant)
        }
    }
}
