//! `framelab diff`, and explanations of real engines' changes.

#[path = "../support/animated.rs"]
mod animated;
mod diff;
mod explanations;
