//! What the library replaces in the C library. SDL's own clock, delays and timers rest on these.

mod random;
mod sleep;
mod time;
mod waits;
