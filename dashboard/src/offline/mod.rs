//! The static HTML report, which opens without a server.
