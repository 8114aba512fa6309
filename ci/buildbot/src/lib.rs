//! Writes a Buildbot master and workers for a framelab fleet.
