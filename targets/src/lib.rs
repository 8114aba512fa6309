//! What framelab runs: target files, discovery, data snapshots and the samples.
