//! The store's own rules, on real SQLite, with results made in memory.

mod blobs;
mod fixture;
mod inbox;
mod masks;
mod opening;
mod order;
mod results;
mod upkeep;
