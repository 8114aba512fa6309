//! What a lab stores: one SQLite database and a folder of blobs. It plans runs, takes in results,
//! and keeps the verdicts that `judge` gives on them. It starts no engine and speaks no HTTP.

mod ancestry;
mod backtraces;
mod blobs;
pub mod browse;
mod cache;
mod cases;
pub mod catalogue;
mod compare;
mod context;
mod deprecated;
pub mod diagnose;
mod error;
mod evidence;
pub mod fleet;
pub mod import;
mod inbox;
mod judging;
mod lab;
mod link;
mod masking;
mod masks;
mod operations;
mod outputs;
mod past;
mod plan;
mod reports;
mod results;
mod reuse;
mod reviews;
mod runs;
mod schema;
mod shards;
mod specs;
mod sql;
pub mod tokens;
mod tracks;
pub mod upkeep;
mod verdicts;

pub use blobs::Blobs;
pub use error::{Error, Result};
pub use lab::Lab;
pub use masks::Mask;
pub use results::StoredAttempt;
pub use schema::FORMAT_VERSION;
