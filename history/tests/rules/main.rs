//! The store's own rules, on real SQLite, with results made in memory.

mod blobs;
mod branches;
mod fixture;
mod inbox;
mod locking;
mod masks;
mod opening;
mod order;
mod results;
mod tracks;
mod upkeep;
