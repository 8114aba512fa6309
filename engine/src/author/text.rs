//! Reading source files, and pointing into them.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;
use std::{fs, io};

use encoding_rs::{Encoding, UTF_8};
use toml::Spanned;

use super::Mistake;
use super::values::Platform;

const MAX_FILE_BYTES: u64 = 16 << 20;

/// The bytes of an ordinary file of a sane size.
pub(super) fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(io::Error::other("it is over the limit of 16 MiB"));
    }
    fs::read(path)
}

/// A text file whose lines end in LF, however it was saved.
pub(super) struct TextFile {
    name: String,
    pub text: String,
}

impl TextFile {
    /// Takes UTF-8, or what a byte order mark announces.
    pub fn decode(path: &Path, bytes: &[u8]) -> Result<Self, Mistake> {
        let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
        let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
        let file = Self {
            name: path.display().to_string(),
            text: text.replace("\r\n", "\n").replace('\r', "\n"),
        };
        let stray = |c| c == '\0' || damaged && c == char::REPLACEMENT_CHARACTER;
        match file.text.match_indices(stray).next() {
            Some((at, found)) => Err(file
                .mistake(at..at + found.len(), "this is not UTF-8 text")
                .help("save the file as UTF-8")),
            None => Ok(file),
        }
    }

    pub fn mistake(&self, span: Range<usize>, message: impl Display) -> Mistake {
        Mistake::at(&self.name, &self.text, span, message)
    }

    pub fn at<T>(&self, value: &Spanned<T>, message: impl Display) -> Mistake {
        self.mistake(value.span(), message)
    }

    /// A mistake that covers one line, counted from 1.
    pub fn on_line(&self, line: usize, message: impl Display) -> Mistake {
        let mut start = 0;
        let mut span = 0..0;
        for text in self.text.split_inclusive('\n').take(line) {
            let end = start + text.trim_end().len();
            span = end - text.trim().len()..end;
            start += text.len();
        }
        self.mistake(span, message)
    }

    /// The whole file in the platform's character set.
    pub fn encoded(&self, platform: Platform) -> Result<Vec<u8>, Mistake> {
        encode(&self.text, platform)
            .map_err(|(at, c)| self.mistake(at..at + c.len_utf8(), foreign(c, platform)))
    }

    /// One of the file's strings in the platform's character set.
    pub fn encoded_value(
        &self,
        value: &Spanned<String>,
        platform: Platform,
        limit: usize,
    ) -> Result<Vec<u8>, Mistake> {
        let bytes = encode(value.get_ref(), platform)
            .map_err(|(_, c)| self.at(value, foreign(c, platform)))?;
        if bytes.len() > limit {
            let length = bytes.len();
            return Err(self.at(value, format!("{length} characters; the limit is {limit}")));
        }
        Ok(bytes)
    }
}

fn foreign(c: char, platform: Platform) -> String {
    let set = platform.encoding().name();
    format!("{c:?} is not in {set}, the character set of this movie's platform")
}

/// Director's text: 8-bit, with lines that end in CR. Fails with the first character that has no code.
fn encode(text: &str, platform: Platform) -> Result<Vec<u8>, (usize, char)> {
    let mut bytes = Vec::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let mut buffer = [0; 4];
        let plain = if c == '\n' { '\r' } else { c };
        let (code, _, unmappable) = platform.encoding().encode(plain.encode_utf8(&mut buffer));
        if unmappable {
            return Err((at, c));
        }
        bytes.extend_from_slice(&code);
    }
    Ok(bytes)
}
