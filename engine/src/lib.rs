//! A headless, deterministic Director player, and a compiler that makes Director files from text.
//! It uses no lab crate: the lab starts it as a process, like any other engine.

pub mod author;
