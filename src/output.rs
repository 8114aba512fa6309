//! Standard output and standard error, without the panic of `println!` when the reader has gone.

use std::io::{self, ErrorKind, Write};

use framelab_report::printable;
use serde::Serialize;

use crate::exit::Failure;

/// Writes text as it is. A closed pipe is no failure: `framelab runs | head` is fine.
pub fn text(text: &str) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::lab(error).context("cannot write to standard output"))
        }
        _ => Ok(()),
    }
}

/// Writes one line.
pub fn line(line: impl AsRef<str>) -> Result<(), Failure> {
    text(&format!("{}\n", line.as_ref()))
}

/// Writes one JSON document.
pub fn json(value: &impl Serialize) -> Result<(), Failure> {
    line(serde_json::to_string_pretty(value).map_err(Failure::lab)?)
}

/// Writes a result as JSON if that is asked for, and otherwise as text.
pub fn result<T: Serialize>(
    as_json: bool,
    value: &T,
    words: impl FnOnce(&T) -> String,
) -> Result<(), Failure> {
    if as_json {
        json(value)
    } else {
        text(&words(value))
    }
}

/// Says something beside the result, on standard error.
pub fn note(line: impl AsRef<str>) {
    let _ = writeln!(io::stderr(), "{}", printable(line.as_ref()));
}

/// Warns of a flaw in the input, on standard error. The text must be printable.
pub fn warning(warning: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "warning: {warning}");
}
