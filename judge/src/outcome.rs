//! How a case ran.
