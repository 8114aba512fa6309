//! ScummVM's spelling of file names that not every file system can hold: escapes for the
//! forbidden characters, then punycode (RFC 3492) behind `xn--`.
//!
//! A decoded name may hold `/` and control characters. It is text to show or compare, never a path.

use unicode_normalization::UnicodeNormalization;

use idna::punycode;

/// The longest component that [`encode`] encodes, in characters. File systems stop at 255.
pub const MAX_CHARS: usize = 1024;

/// The longest component that [`decode`] decodes: room for any encoding of [`MAX_CHARS`].
const MAX_ENCODED_BYTES: usize = 16 * MAX_CHARS;

const PREFIX: &str = "xn--";
const ESCAPE: char = '\u{81}';
/// Follows [`ESCAPE`] to stand for that character itself.
const ESCAPED_ESCAPE: char = 'y';
const ESCAPE_SHIFT: u8 = 0x80;

/// Encodes one path component as ScummVM 2.9.0 and later do. A name that needs no encoding, or
/// is longer than [`MAX_CHARS`], comes back unchanged.
///
/// ```
/// assert_eq!(framelab_detection::name::encode("File I/O"), "xn--File IO-oa82b");
/// ```
pub fn encode(component: &str) -> String {
    encode_with(component, &[])
}

/// Another spelling of a `/`-separated path, in which none of these ASCII signs stands.
///
/// ```
/// use framelab_detection::name::{decode_path, encode_hiding};
/// let spelt = encode_hiding("CD/PART 1,INTRO.DIR", &[',']);
/// assert!(spelt.starts_with("CD/xn--") && !spelt.contains(','));
/// assert_eq!(decode_path(&spelt), "CD/PART 1,INTRO.DIR");
/// ```
pub fn encode_hiding(path: &str, signs: &[char]) -> String {
    map_components(path, |component| match component.contains(signs) {
        true => encode_with(&decode(component), signs),
        false => component.to_owned(),
    })
}

fn encode_with(component: &str, hidden: &[char]) -> String {
    if component.len() > MAX_CHARS && component.chars().nth(MAX_CHARS).is_some() {
        return component.to_owned();
    }
    let escaped = escape(component, hidden);
    let looks_encoded = escaped.len() > PREFIX.len() && escaped.starts_with(PREFIX);
    if escaped.is_ascii() && !escaped.ends_with([' ', '.']) && !looks_encoded {
        return escaped;
    }
    punycode::encode_str(&escaped)
        .map_or_else(|| component.to_owned(), |code| format!("{PREFIX}{code}"))
}

/// Decodes one path component once, as ScummVM does when it matches names. An invalid name comes
/// back unchanged.
pub fn decode(component: &str) -> String {
    try_decode(component).unwrap_or_else(|| component.to_owned())
}

/// Encodes each component of a `/`-separated path. `.` and `..` keep their meaning.
pub fn encode_path(path: &str) -> String {
    map_components(path, |component| match component {
        "." | ".." => component.to_owned(),
        _ => encode(component),
    })
}

/// Decodes each component of a `/`-separated path once.
pub fn decode_path(path: &str) -> String {
    map_components(path, decode)
}

/// A `/`-separated path for people to read: each component is decoded until it is stable, since
/// ScummVM's screenshots and reports encode names more than once.
///
/// ```
/// assert_eq!(framelab_detection::name::display("a/xn--xn--Caf-dma-"), "a/Café");
/// ```
pub fn display(path: &str) -> String {
    map_components(path, decode_fully)
}

/// The spelling that an entry needs to match this path on disk: decoded once, then encoded.
pub fn as_matched(path: &str) -> String {
    map_components(path, |component| encode(&decode(component)))
}

/// Like [`as_matched`], for a path that may have been encoded several times over.
pub(crate) fn encoded_once(path: &str) -> String {
    map_components(path, |component| encode(&decode_fully(component)))
}

/// A path on disk as the detector compares it: encoded, and blind to ASCII case.
pub(crate) fn match_key(path: &str) -> String {
    as_matched(path).to_ascii_lowercase()
}

/// The folder of a path with its closing `/`, and the last component.
pub(crate) fn split_last(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |at| at + 1))
}

/// Like [`display`], with control characters spelt out, so that it fits in a one-line message.
pub fn printable(path: &str) -> String {
    without_controls(&display(path))
}

/// Text as a search compares it: in lower case, and without the accents of Latin letters.
pub fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let letters = text.nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c));
    letters.flat_map(char::to_lowercase).collect()
}

/// Spells out the control characters of a text.
pub fn without_controls(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

fn map_components(path: &str, map: impl Fn(&str) -> String) -> String {
    path.split('/').map(map).collect::<Vec<_>>().join("/")
}

fn decode_fully(component: &str) -> String {
    let mut name = component.to_owned();
    // Each pass drops the prefix, so this ends.
    while let Some(decoded) = try_decode(&name) {
        name = decoded;
    }
    name
}

fn try_decode(component: &str) -> Option<String> {
    let body = component.strip_prefix(PREFIX)?;
    if !body.is_ascii() || component.len() > MAX_ENCODED_BYTES {
        return None;
    }
    let (code, suffix) = split_suffix(body)?;
    // ScummVM allows a delimiter with nothing before it; the RFC does not.
    let code = match code.rfind('-') {
        Some(0) => &code[1..],
        _ => code,
    };
    unescape(&(punycode::decode_to_string(code)? + suffix))
}

/// Parts the punycode from what was added after encoding, such as `.bin` or `-A.txt`.
fn split_suffix(body: &str) -> Option<(&str, &str)> {
    let mut end = body.len();
    loop {
        let hyphen = body[..end].rfind('-');
        let start = hyphen.map_or(0, |at| at + 1);
        let stray = body[start..end].find(|c: char| !matches!(c, 'a'..='z' | '0'..='9'));
        match stray.map(|at| start + at) {
            None => return Some(body.split_at(end)),
            Some(at) if body[at..].starts_with('.') => return Some(body.split_at(at)),
            Some(_) => end = hyphen?,
        }
    }
}

fn is_forbidden(c: char) -> bool {
    c.is_ascii_control()
        || matches!(
            c,
            '/' | '"' | ':' | '*' | '|' | '\\' | '?' | '%' | '<' | '>'
        )
}

fn escape(name: &str, hidden: &[char]) -> String {
    let mut escaped = String::with_capacity(name.len());
    for c in name.chars() {
        if c == ESCAPE {
            escaped.extend([ESCAPE, ESCAPED_ESCAPE]);
        } else if is_forbidden(c) || c.is_ascii() && hidden.contains(&c) {
            escaped.extend([ESCAPE, char::from(c as u8 + ESCAPE_SHIFT)]);
        } else {
            escaped.push(c);
        }
    }
    escaped
}

fn unescape(escaped: &str) -> Option<String> {
    let mut name = String::with_capacity(escaped.len());
    let mut chars = escaped.chars();
    while let Some(c) = chars.next() {
        name.push(match c {
            ESCAPE => match chars.next() {
                None | Some(ESCAPED_ESCAPE) => ESCAPE,
                Some(code) => char::from(u8::try_from(code).ok()?.checked_sub(ESCAPE_SHIFT)?),
            },
            _ => c,
        });
    }
    Some(name)
}
