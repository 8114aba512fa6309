//! Runs framelab's cases: caches, drivers, process supervision and the HTTP client.
