//! Checking, trimming and copying a lab.
