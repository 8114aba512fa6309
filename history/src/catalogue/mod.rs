//! The detection catalogue.
