//! ImageDiff's addresses.
