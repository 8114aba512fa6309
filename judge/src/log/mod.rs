//! Reading a log: masks, error lines, replayed lines.
