//! From a log's bytes to lines of text.

use std::borrow::Cow;
use std::fmt::Write;

use framelab_model::Digest;

/// The most bytes of a line that a result quotes. The stored log has all of it.
const MAX_QUOTED: usize = 1000;
/// The most lines that one `put` is taken to span.
const MAX_PUT_LINES: usize = 200;
/// How the lines that follow a finished `put` start.
const NEW_MESSAGE: [&[u8]; 4] = [b"-- ", b"WARNING: ", b"ERROR: ", b"Dumping screenshot to "];

const ESCAPE: char = '\x1b';

/// The lines without their endings. A cut log loses its unfinished last line.
pub(super) fn split(log: &[u8], is_cut: bool) -> impl Iterator<Item = &[u8]> + Clone {
    log.split_inclusive(|&byte| byte == b'\n')
        .filter_map(move |line| line.strip_suffix(b"\n").or((!is_cut).then_some(line)))
        .map(|line| line.strip_suffix(b"\r").unwrap_or(line))
}

/// A file that an editor or a shell saved, as an engine would have written it: with no byte order
/// mark, not in UTF-16, and with line feeds where it has only a classic Mac's line ends.
pub(super) fn as_logged(file: &[u8]) -> Vec<u8> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units).into_bytes()
    };
    let mut text = match file {
        [0xef, 0xbb, 0xbf, rest @ ..] => rest.to_vec(),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => file.to_vec(),
    };
    if !text.contains(&b'\n') {
        text.iter_mut()
            .filter(|byte| **byte == b'\r')
            .for_each(|byte| *byte = b'\n');
    }
    text
}

/// Old movies print Mac Roman and Shift JIS. Such bytes are written `\xNN`, since a replacement
/// character would make different lines equal.
pub(super) fn text(line: &[u8]) -> String {
    let mut text = String::with_capacity(line.len());
    for chunk in line.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02X}");
        }
    }
    if text.contains('\0') {
        text = text.replace('\0', "\\x00");
    }
    text
}

/// A line as a terminal shows it: without colours, links and cursor movements.
pub(super) fn on_screen(line: &str) -> Cow<'_, str> {
    if !has_escapes(line.as_bytes()) {
        return line.into();
    }
    // The library would drop the tabs too.
    let cells: Vec<_> = line
        .split('\t')
        .map(strip_ansi_escapes::strip_str)
        .collect();
    cells.join("\t").into()
}

/// The same for a line that may not be text.
pub(super) fn bytes_on_screen(line: &[u8]) -> Cow<'_, [u8]> {
    match has_escapes(line) {
        true => on_screen(&text(line)).into_owned().into_bytes().into(),
        false => line.into(),
    }
}

pub(super) fn has_escapes(line: &[u8]) -> bool {
    line.contains(&(ESCAPE as u8))
}

pub(super) fn push(text: &mut String, line: &str) {
    text.push_str(line);
    text.push('\n');
}

pub(super) fn trim_ends(text: &str) -> String {
    let lines = text.trim_ascii_end().lines().map(str::trim_ascii_end);
    lines.collect::<Vec<_>>().join("\n")
}

/// A line short enough to quote, that still differs where the whole lines do.
pub(crate) fn clip(line: &str) -> String {
    if line.len() <= MAX_QUOTED {
        return line.to_owned();
    }
    let start = &line[..line.floor_char_boundary(MAX_QUOTED)];
    format!("{start}… ({})", Digest::of(line).short())
}

/// Finds the lines of `put`, which go on past the first where a string holds line breaks.
#[derive(Default)]
pub(super) struct Puts {
    lines_left: usize,
}

impl Puts {
    /// Whether the next line of a log is part of a `put`, given the lines after it.
    pub fn includes<'a>(&mut self, line: &[u8], after: impl Iterator<Item = &'a [u8]>) -> bool {
        if self.lines_left > 0 {
            self.lines_left -= 1;
            return true;
        }
        let line = bytes_on_screen(line);
        let Some(value) = line.strip_prefix(b"-- ") else {
            return false;
        };
        let quotes = value.iter().filter(|&&byte| byte == b'"').count();
        if quotes % 2 == 1 || (value.starts_with(b"\"") && !value.ends_with(b"\"")) {
            // Quotes in a string are not escaped, so the last that could close it is taken.
            self.lines_left = after
                .take(MAX_PUT_LINES)
                .map(bytes_on_screen)
                .take_while(|next| !NEW_MESSAGE.iter().any(|start| next.starts_with(start)))
                .zip(1..)
                .filter(|(next, _)| next.contains(&b'"'))
                .last()
                .map_or(0, |(_, count)| count);
        }
        true
    }
}
