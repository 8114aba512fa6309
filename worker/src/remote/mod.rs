//! Working for a lab on another machine.
