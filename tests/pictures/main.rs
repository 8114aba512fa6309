//! `framelab diff`, and explanations of real engines' changes.

mod diff;
mod explanations;
