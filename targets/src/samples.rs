//! The sample movies, embedded as source.
