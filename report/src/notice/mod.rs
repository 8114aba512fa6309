//! What Discord and GitHub are told about a run.
