//! The rows of a table as they are written, before any macro is expanded.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use super::{SourceError, read};
use crate::entry::MAX_FORM_BYTES;
use crate::formats::decode;
use crate::formats::table::tokens::{Kind, Token, items, tokens};

/// One row.
#[derive(Debug, Clone)]
pub(super) struct Span {
    pub file: String,
    pub line: u32,
    /// Its whole lines.
    pub lines: Range<usize>,
    /// Its code, without comments.
    pub text: String,
}

/// The row that begins at each file and line, unless several do.
pub(super) fn find(root: &Path, places: &[(&str, u32)]) -> Result<Vec<Option<Span>>, SourceError> {
    let mut by_file: HashMap<&str, HashMap<u32, Vec<usize>>> = HashMap::new();
    for (index, &(file, line)) in places.iter().enumerate() {
        let lines = by_file.entry(file).or_default();
        lines.entry(line).or_default().push(index);
    }
    let mut spans = vec![None; places.len()];
    for (file, lines) in by_file {
        let source = read(root, file)?;
        let all = tokens(&source).map_err(|error| SourceError::Format(file.to_owned(), error))?;
        let is_code = |it: &Token<'_>| !matches!(it.kind, Kind::Comment | Kind::Directive);
        let code: Vec<_> = all.iter().copied().filter(is_code).collect();
        for (line, indexes) in lines {
            if let [index] = indexes[..]
                && let Some(row) = row_at(&code, line)
            {
                let text = without_comments(&source, &all, row.clone());
                spans[index] = (text.len() <= MAX_FORM_BYTES).then(|| Span {
                    file: file.to_owned(),
                    line,
                    lines: whole_lines(&source, row),
                    text,
                });
            }
        }
    }
    Ok(spans)
}

/// The bytes of the braces or the macro call with which the line begins, and of the comma after.
fn row_at(code: &[Token<'_>], line: u32) -> Option<Range<usize>> {
    let rest = &code[code.partition_point(|token| token.line < line)..];
    let first = rest.first().filter(|token| token.line == line)?;
    let open = usize::from(first.kind == Kind::Word);
    let used = open + items(&rest[open..])?.1;
    let last = rest
        .get(used)
        .filter(|it| it.is(b','))
        .unwrap_or(&rest[used - 1]);
    Some(first.start as usize..last.end())
}

fn whole_lines(source: &[u8], row: Range<usize>) -> Range<usize> {
    let is_break = |&byte: &u8| byte == b'\n';
    let start = source[..row.start].iter().rposition(is_break);
    let end = source[row.end..].iter().position(is_break);
    start.map_or(0, |at| at + 1)..end.map_or(source.len(), |at| row.end + at + 1)
}

/// Comments speak of that one edition, so they must not be copied to the next.
fn without_comments(source: &[u8], all: &[Token<'_>], row: Range<usize>) -> String {
    let before = &source[whole_lines(source, row.clone()).start..row.start];
    let mut bytes: Vec<u8> = before
        .iter()
        .copied()
        .take_while(u8::is_ascii_whitespace)
        .collect();
    let inside = &all[all.partition_point(|token| (token.start as usize) < row.start)..];
    let mut from = row.start;
    for token in inside.iter().take_while(|token| token.end() <= row.end) {
        if token.kind == Kind::Comment {
            bytes.extend(&source[from..token.start as usize]);
            from = token.end();
        }
    }
    bytes.extend(&source[from..row.end]);
    let text = decode(&bytes);
    let lines = text.lines().map(str::trim_end).filter(|it| !it.is_empty());
    lines.flat_map(|line| [line, "\n"]).collect()
}
