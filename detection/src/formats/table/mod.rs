//! Director's `detection_tables.h`: reading it, writing lines for it, and inserting them.

mod entries;
mod insert;
mod macros;
pub(super) mod tokens;
mod write;

use std::collections::HashMap;
use std::ops::Range;

pub use self::insert::{InsertError, Insertion};
use self::macros::{Defined, Macro};
use self::tokens::{Kind, Token, items, text, tokens};
pub(super) use self::write::{common_fields, games, write_all};
pub use self::write::{entry_lines, title_line};
use super::{FormatError, Listing, at, decode};
use crate::Entry;

/// The largest table that is read. That of 2.7.0 is 0.6 MB.
pub const MAX_BYTES: usize = 4 << 20;

/// Stands where a version is not known. It does not compile, so it cannot slip through.
const UNKNOWN_VERSION: &str = "DIRECTOR_VERSION";

/// How the names for a game's kind begin. A kind other than the usual one is kept among the flags.
const KIND: &str = "GID_";
const USUAL_KIND: &str = "GID_GENERIC";

/// A header, or some lines of one.
#[derive(Debug)]
pub struct Table<'a> {
    source: &'a [u8],
    listing: Listing,
    /// Where each entry of the listing is.
    places: Vec<Place>,
    titles: Vec<Title>,
    macros: Defined,
}

#[derive(Debug, Clone)]
struct Place {
    /// From the comments right above it to its comma.
    span: Range<usize>,
    /// Where its first line of code begins.
    code: usize,
    around: Surroundings,
}

#[derive(Debug)]
struct Title {
    id: String,
    title: String,
    place: Place,
}

/// What the comments and directives before a place say of it.
#[derive(Debug, Clone, Default)]
struct Surroundings {
    /// The major Director version in the last banner.
    section: Option<u16>,
    /// Where the last comment after a blank line is: the heading of a group of titles.
    heading: Range<usize>,
    /// Whether `SUPPORT_STATUS` says that games here are tested.
    supported: bool,
}

impl<'a> Table<'a> {
    /// Reads the entries and titles. Text that is commented out, or under `#if 0`, is passed over.
    pub fn parse(source: &'a [u8]) -> Result<Self, FormatError> {
        if source.len() > MAX_BYTES {
            return Err(FormatError::TooLarge(MAX_BYTES));
        }
        let mut table = Self {
            source,
            listing: Listing::default(),
            places: Vec::new(),
            titles: Vec::new(),
            macros: Defined::default(),
        };
        let (code, places) = table.preprocess(tokens(source)?);
        let mut next = 0;
        while next < code.len() {
            next += table.read_item(&code[next..], &places)?;
        }
        let titles: HashMap<_, _> = table.titles.iter().map(|it| (&it.id, &it.title)).collect();
        for (entry, lines) in table.listing.entries.iter_mut().zip(&table.listing.lines) {
            if let Some(title) = titles.get(&entry.game_id) {
                entry.title.clone_from(title);
                let shape = entry.check_shape();
                shape.map_err(|error| at(lines.entry, error.to_string()))?;
            }
        }
        Ok(table)
    }

    /// The entries, in order.
    pub fn entries(&self) -> &[Entry] {
        &self.listing.entries
    }

    pub(super) fn into_listing(self) -> Listing {
        self.listing
    }

    /// Parts the code from comments and directives. What those say is noted for the first token of
    /// each line.
    fn preprocess(&mut self, mut tokens: Vec<Token<'a>>) -> (Vec<Token<'a>>, Vec<Place>) {
        let (mut around, mut places) = (Surroundings::default(), Vec::new());
        let (mut skipping, mut in_banner) = (0usize, false);
        let (mut previous_end, mut comments_from) = (0, None);
        tokens.retain(|token| {
            let start = token.start as usize;
            let gap = &self.source[previous_end..start];
            let breaks = gap.iter().filter(|&&byte| byte == b'\n').count();
            previous_end = token.end();
            if breaks > 1 {
                comments_from = None;
            }
            match token.kind {
                Kind::Directive => {
                    self.directive(token, &mut around, &mut skipping);
                    comments_from = None;
                }
                _ if skipping > 0 => {}
                Kind::Comment if token.bytes.starts_with(b"////") => {
                    (in_banner, comments_from) = (!in_banner, None);
                }
                Kind::Comment if in_banner => {
                    around.section = banner_version(&decode(token.bytes)).or(around.section);
                }
                Kind::Comment if breaks > 0 => {
                    comments_from.get_or_insert(start);
                    if breaks > 1 {
                        around.heading = start..token.end();
                    }
                }
                Kind::Comment => {}
                _ => {
                    in_banner = false;
                    let from = comments_from.take().unwrap_or(start);
                    if places.is_empty() || breaks > 0 {
                        let (span, around) = (from..start, around.clone());
                        places.push(Place {
                            span,
                            code: start,
                            around,
                        });
                    }
                    return true;
                }
            }
            false
        });
        (tokens, places)
    }

    /// `skipping` is how deep in `#if 0` the text is.
    fn directive(&mut self, token: &Token<'_>, around: &mut Surroundings, skipping: &mut usize) {
        let line = decode(token.bytes);
        let line = line.split("//").next().unwrap_or_default();
        let words = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let mut words = words.filter(|word| !word.is_empty());
        match (words.next().unwrap_or_default(), words.next(), *skipping) {
            ("if" | "ifdef" | "ifndef", _, 1..) | ("if", Some("0"), 0) => *skipping += 1,
            ("endif", _, 1..) | ("else" | "elif", _, 1) => *skipping -= 1,
            ("define", Some("SUPPORT_STATUS"), 0) => {
                around.supported = words.next() != Some("ADGF_UNSTABLE");
            }
            ("define", Some(name), 0) => self.macros.define(name, words),
            _ => {}
        }
    }

    /// Reads the entry or title at the start of `code`, if one is there. Gives the tokens used.
    fn read_item(&mut self, code: &[Token<'_>], places: &[Place]) -> Result<usize, FormatError> {
        let first = code[0];
        let kind = |index: usize| code.get(index).map(|token| token.kind);
        let group = |from: usize| {
            let unclosed = || {
                at(
                    first.line,
                    "this bracket is never closed; is the file cut short?",
                )
            };
            items(&code[from..])
                .map(|(items, used)| (items, from + used))
                .ok_or_else(unclosed)
        };
        let place = |used: usize| {
            let line = places.partition_point(|place| place.code <= first.start as usize);
            let mut place = places[line - 1].clone();
            let comma = code.get(used).filter(|token| token.is(b','));
            place.span.end = comma.unwrap_or(&code[used - 1]).end();
            place
        };
        let ((entry, lines), used) = match (first.kind, kind(1), kind(2)) {
            (Kind::Word, Some(Kind::Mark(b'(')), third) => match Macro::parse(first.word()) {
                Some(call) => {
                    let (arguments, used) = group(1)?;
                    let flags = self.macros.flags(first.word(), call);
                    (
                        entries::from_call(call, flags, &arguments, first.line)?,
                        used,
                    )
                }
                None if first.word().starts_with("GENGAME") => {
                    let (arguments, used) = group(1)?;
                    (
                        entries::from_general_call(first.word(), &arguments, first.line)?,
                        used,
                    )
                }
                None if third == Some(Kind::Text) => {
                    let message = format!("{:.40} is not one of Director's macros", first.word());
                    return Err(at(first.line, message));
                }
                None => return Ok(1),
            },
            (Kind::Mark(b'{'), Some(Kind::Mark(b'{')), Some(Kind::Text)) => {
                // A list of titles begins the same way.
                if kind(5) == Some(Kind::Mark(b'}')) {
                    return Ok(1);
                }
                let (outer, used) = group(0)?;
                (entries::from_longhand(&outer, first.line)?, used)
            }
            (Kind::Mark(b'{'), Some(Kind::Text), _) => {
                let (pair, used) = group(0)?;
                if let [id, title] = pair[..]
                    && let (Some(id), Some(title)) = (text(id), text(title))
                {
                    let place = place(used);
                    self.titles.push(Title { id, title, place });
                }
                return Ok(used);
            }
            _ => return Ok(1),
        };
        self.listing.push(entry, lines)?;
        self.places.push(place(used));
        Ok(used)
    }
}

/// The 4 of `// Macromedia Director v4`, or the 9 of `// Macromedia Director MX (v9)`.
fn banner_version(comment: &str) -> Option<u16> {
    let words = comment
        .split_once("Director")?
        .1
        .split([' ', '(', ')', '.', '\r']);
    words
        .filter_map(|word| word.strip_prefix('v')?.parse().ok())
        .next()
}
