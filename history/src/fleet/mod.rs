//! Workers, pushed builds and targets, and notices.
