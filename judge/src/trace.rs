//! State traces, compared by key.
