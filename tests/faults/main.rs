//! What is left of a lab after kills, full disks and commands that race; and input past the limits.

mod crowds;
mod full_disk;
mod interrupted;
mod killed;
mod limits;
mod lost;
mod racing;
mod rig;
#[path = "../support/server.rs"]
mod server;
#[path = "../support/stores.rs"]
mod stores;
mod uploader;
