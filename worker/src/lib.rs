//! Runs cases. It reaches the lab only through `LabLink`, and knows nothing of how results are stored.

pub mod remote;
