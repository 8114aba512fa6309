//! The HTTP API, the pages and the static HTML report of framelab.
