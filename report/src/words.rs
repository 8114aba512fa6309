//! Small pieces of wording and layout.

use unicode_width::UnicodeWidthStr;

/// Text with every character that could control a terminal, break a line or reorder what is around
/// it written as an escape.
///
/// ```
/// assert_eq!(framelab_report::printable("a\u{1b}[2J\n"), r"a\u{1b}[2J\n");
/// ```
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\u{200b}'
            | '\u{200e}'
            | '\u{200f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}'
            | '\u{feff}'
            | '\u{fffe}'
            | '\u{ffff}' => shown.extend(c.escape_unicode()),
            c if c.is_control() => shown.extend(c.escape_debug()),
            c => shown.push(c),
        }
    }
    shown
}

/// A number with its noun.
///
/// ```
/// assert_eq!(framelab_report::count(10_588_u32, "case"), "10,588 cases");
/// assert_eq!(framelab_report::count(1_u32, "mismatch"), "1 mismatch");
/// ```
pub fn count(amount: impl ToString, noun: &str) -> String {
    let amount = number(amount);
    let ending = match noun {
        _ if amount == "1" => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{amount} {noun}{ending}")
}

/// A whole number with its thousands marked.
pub(crate) fn number(amount: impl ToString) -> String {
    let digits = amount.to_string();
    let mut text = String::new();
    for (at, digit) in digits.char_indices() {
        if at > 0 && (digits.len() - at).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// At most `most` characters, made printable.
pub(crate) fn clip(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => printable(&text[..end]) + "…",
        None => printable(text),
    }
}

/// The first few items, and how many are left out.
pub(crate) fn some_of(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = items.len().saturating_sub(most);
    let text = items.take(most).collect::<Vec<_>>().join(", ");
    match more {
        0 => text,
        more => format!("{text} and {} more", number(more)),
    }
}

/// Rows of printable cells, lined up for a terminal. A column that is empty below its heading is
/// left out.
pub fn columns<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let rows: Vec<_> = rows
        .into_iter()
        .map(|row| row.map(|cell| printable(&cell)))
        .collect();
    let widths: [usize; N] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].width()).max().unwrap_or(0));
    let mut text = String::new();
    for row in std::iter::once(&headings.map(String::from)).chain(&rows) {
        let mut line = String::new();
        for at in (0..N).filter(|&at| widths[at] > 0) {
            let gap = widths[at].max(headings[at].width()) - row[at].width() + 2;
            line.extend([&row[at], &" ".repeat(gap)[..]]);
        }
        text.extend([line.trim_end(), "\n"]);
    }
    text
}
