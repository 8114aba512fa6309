//! The vocabulary and wire format of framelab, as plain data.
