//! Lists of entries as files: ScummVM's C++ tables, its dump (DAT), and JSON.

pub mod dat;
pub mod detected;
pub mod form;
pub mod report;
pub mod source;
pub mod table;

use std::borrow::Cow;
use std::io::{self, Read};

use flate2::read::MultiGzDecoder;
use serde::{Deserialize, Serialize};

use crate::{DIRECTOR, Entry};

/// The largest list that is read, after unpacking. ScummVM's dump is 4 MB.
pub const MAX_BYTES: usize = 32 << 20;

/// The entries of one file.
#[derive(Debug, Clone, Default)]
pub struct Listing {
    /// In the file's order.
    pub entries: Vec<Entry>,
    /// Where each entry is. JSON has none.
    lines: Vec<Lines>,
}

#[derive(Debug, Clone)]
struct Lines {
    entry: u32,
    files: Vec<u32>,
}

/// Why a list could not be read.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    /// The system refused, or the gzip stream is damaged.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A stated limit is passed.
    #[error("it is larger than the limit of {} KiB", .0 >> 10)]
    TooLarge(usize),
    /// Something is wrong at one place.
    #[error("line {line}: {message}")]
    At {
        /// Counted from 1.
        line: u32,
        /// What is wrong.
        message: String,
    },
    /// The JSON is not a list of entries.
    #[error("bad JSON: {0}")]
    Json(String),
    /// Nothing in it is an entry.
    #[error(
        "it holds no entries; expected the folder of ScummVM's source, Director's detection_tables.h, the output of `scummvm --dump-all-detection-entries`, or exported JSON"
    )]
    NoEntries,
}

fn at(line: u32, message: impl Into<String>) -> FormatError {
    FormatError::At {
        line,
        message: message.into(),
    }
}

#[derive(Serialize, Deserialize)]
struct Json<'a> {
    entries: Cow<'a, [Entry]>,
}

impl Listing {
    /// Reads any of the three formats, plain or gzipped.
    pub fn from_reader(reader: impl Read) -> Result<Self, FormatError> {
        Self::parse(&read_limited(reader, MAX_BYTES)?)
    }

    /// Like [`Self::from_reader`], from memory. The format is told by the content.
    pub fn parse(bytes: &[u8]) -> Result<Self, FormatError> {
        let bytes = match bytes {
            [0x1f, 0x8b, ..] => Cow::Owned(read_limited(MultiGzDecoder::new(bytes), MAX_BYTES)?),
            _ if bytes.len() > MAX_BYTES => return Err(FormatError::TooLarge(MAX_BYTES)),
            _ => Cow::Borrowed(bytes),
        };
        let mut text = decode(&bytes);
        if text.contains('\r') {
            // Classic Mac editors end lines with this alone.
            text = text.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        let listing = if is_json(&text) {
            Self::from_json(&text)?
        } else if dat::is_dat(&text) {
            dat::parse(&text)?
        } else {
            table::Table::parse(text.as_bytes())?.into_listing()
        };
        if listing.entries.is_empty() {
            return Err(FormatError::NoEntries);
        }
        Ok(listing)
    }

    /// The line of an entry, or of one of its files.
    pub fn line(&self, entry: usize, file: Option<usize>) -> Option<u32> {
        let lines = self.lines.get(entry)?;
        let of_file = file.and_then(|file| lines.files.get(file));
        Some(*of_file.unwrap_or(&lines.entry))
    }

    fn push(&mut self, entry: Entry, lines: Lines) -> Result<(), FormatError> {
        let shape = entry.check_shape();
        shape.map_err(|error| at(lines.entry, error.to_string()))?;
        self.entries.push(entry);
        self.lines.push(lines);
        Ok(())
    }

    fn from_json(text: &str) -> Result<Self, FormatError> {
        let json: Json<'_> =
            serde_json::from_str(text).map_err(|error| FormatError::Json(error.to_string()))?;
        for (entry, number) in json.entries.iter().zip(1..) {
            let shape = entry.check_shape();
            shape.map_err(|error| FormatError::Json(format!("entry {number}: {error}")))?;
        }
        Ok(json.entries.into_owned().into())
    }
}

impl From<Vec<Entry>> for Listing {
    fn from(entries: Vec<Entry>) -> Self {
        let lines = Vec::new();
        Self { entries, lines }
    }
}

/// A format that entries are written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = EntryFormat)]
pub enum Format {
    /// Title lines and entries for the engines' tables. Beside Director's entries, others are left out.
    Cpp,
    /// Everything that is known of each entry.
    Json,
    /// As ScummVM's dump, which has no place for versions and flags.
    Dat,
}

impl Format {
    /// Writes entries so that [`Listing::parse`] reads them back, but for other engines' C++.
    pub fn write(self, entries: &[Entry]) -> String {
        match self {
            Self::Cpp if !entries.is_empty() && entries.iter().all(|it| it.engine != DIRECTOR) => {
                form::write_all(entries)
            }
            Self::Cpp => table::write_all(entries),
            Self::Dat => dat::write(entries),
            Self::Json => {
                let entries = Cow::Borrowed(entries);
                let json = serde_json::to_string_pretty(&Json { entries });
                json.expect("entries have only text keys") + "\n"
            }
        }
    }
}

/// Reads to the end, unless that is more than `limit` bytes away.
pub fn read_limited(reader: impl Read, limit: usize) -> Result<Vec<u8>, FormatError> {
    let mut bytes = Vec::new();
    reader.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        return Err(FormatError::TooLarge(limit));
    }
    Ok(bytes)
}

/// Text as editors and shells save it: UTF-8, UTF-16 with its mark, or else Windows-1252.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if encoding_rs::Encoding::for_bom(bytes).is_some() {
        return encoding_rs::UTF_8.decode(bytes).0;
    }
    str::from_utf8(bytes).map_or_else(|_| encoding_rs::WINDOWS_1252.decode(bytes).0, Cow::Borrowed)
}

/// A title line of a table also opens with `{ "`, but no colon follows its string.
fn is_json(text: &str) -> bool {
    let key = text.trim_start().strip_prefix('{').and_then(|rest| {
        let rest = rest.trim_start().strip_prefix('"')?;
        rest.split_once('"')
    });
    key.is_some_and(|(_, after)| after.trim_start().starts_with(':'))
}
