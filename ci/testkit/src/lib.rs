//! What the tests of every crate share: the corpus, real engines, pictures and repositories.
//! It uses no lab crate, so that a fault in the lab cannot hide in a test's own tools.

mod files;
mod outside;
mod repo;
mod s3;
mod skipping;

pub use files::{flat_png, png, write, write_script};
pub use outside::{Scummvm, corpus, corpus_with, lingo_tests, scummvm};
pub use repo::Repo;
pub use s3::S3;
pub use skipping::{skip, skip_even_in_ci};
