//! Pictures for framelab: decode, digest, compare, explain, draw the difference.
