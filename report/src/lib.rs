//! A judged run as text, JUnit, Markdown or a notice. It formats; it neither reads nor sends.

pub mod notice;
