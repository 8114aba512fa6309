//! From a change to its cause: the commits under suspicion, what it takes to run a case again,
//! and the cases that are flaky.

mod flaky;
mod recipe;
mod suspects;

pub use flaky::FlakyCase;
pub(crate) use suspects::suspects;

#[deprecated(note = "use `framelab_model::Recipe`")]
pub type Recipe = framelab_model::Recipe;

/// What helps to find a cause: flakes, suspects and recipes. [`Lab::diagnose`](crate::Lab::diagnose) gives it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Diagnosis<'a> {
    pub(crate) lab: &'a crate::Lab,
}
