//! ImageDiff's screenshots as runs.
