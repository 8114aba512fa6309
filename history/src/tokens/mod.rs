//! Named tokens, stored hashed.
