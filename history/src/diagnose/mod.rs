//! From a change to its cause: the commits under suspicion, what it takes to run a case again,
//! and the cases that are flaky.

mod flaky;
mod recipe;
mod suspects;

pub use flaky::FlakyCase;
pub use framelab_model::Recipe;
pub(crate) use suspects::suspects;
