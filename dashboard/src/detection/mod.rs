//! The detection catalogue: pages and API.
