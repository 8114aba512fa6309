//! The output of `scummvm --dump-all-detection-entries`, in the syntaxes of 2.9.0 and 2026.4.0.

use super::{FormatError, Lines, Listing, at};
use crate::{Entry, EntryFile, Prefix};

fn opens_game(line: &str) -> bool {
    line.strip_prefix("game")
        .is_some_and(|rest| rest.trim() == "(")
}

pub(super) fn is_dat(text: &str) -> bool {
    text.lines().map(str::trim).any(opens_game)
}

pub(super) fn parse(text: &str) -> Result<Listing, FormatError> {
    let mut listing = Listing::default();
    let mut game: Option<(Entry, Lines)> = None;
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        let (key, value) = word(line);
        let Some((entry, lines)) = &mut game else {
            // ScummVM's own messages, and the block that names its version, stand between games.
            if opens_game(line) {
                game = Some(new_game(number));
            } else if key == "rom" {
                return Err(at(number, "this file is outside a `game (` block"));
            }
            continue;
        };
        let field = match key {
            "name" => &mut entry.game_id,
            "title" => &mut entry.title,
            "extra" => &mut entry.extra,
            "language" => &mut entry.language,
            "platform" => &mut entry.platform,
            // `engine` is a display name in 2.9.0.
            "sourcefile" => &mut entry.engine,
            "rom" => {
                let expected = "expected rom ( name \"NAME\" size SIZE md5-N HASH )";
                entry
                    .files
                    .push(rom(value).ok_or_else(|| at(number, expected))?);
                lines.files.push(number);
                continue;
            }
            ")" => {
                if let Some((entry, lines)) = game.take() {
                    listing.push(entry, lines)?;
                }
                continue;
            }
            "game" => break,
            _ => continue,
        };
        let expected = || at(number, format!("expected a quoted text after `{key}`"));
        *field = unquote(value).ok_or_else(expected)?.0;
    }
    match game {
        Some((_, lines)) => Err(at(
            lines.entry,
            "this game has no closing `)`; is the file cut short?",
        )),
        None => Ok(listing),
    }
}

fn new_game(line: u32) -> (Entry, Lines) {
    let lines = Lines {
        entry: line,
        files: Vec::new(),
    };
    (Entry::default(), lines)
}

fn word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_once([' ', '\t']).unwrap_or((text, ""))
}

fn rom(text: &str) -> Option<EntryFile> {
    let inside = text.trim_start().strip_prefix('(')?.strip_suffix(')')?;
    let (name, rest) = unquote(inside.trim_start().strip_prefix("name")?)?;
    let ("size" | "size-rd", rest) = word(rest) else {
        return None;
    };
    let (size, rest) = word(rest);
    let size = match size {
        "-1" => None,
        _ => Some(size.parse().ok()?),
    };
    let (key, hash) = word(rest);
    // One blank belongs to the syntax. A second is in ScummVM's table, and stops a match.
    let hash = hash.strip_suffix(' ').unwrap_or(hash).trim_start();
    Some(EntryFile {
        bytes: key.strip_prefix("md5-")?.parse().ok()?,
        ..EntryFile::written(name, hash, Prefix::File, size)
    })
}

/// The quoted text at the start, and what follows it.
fn unquote(text: &str) -> Option<(String, &str)> {
    let mut chars = text.trim_start().strip_prefix('"')?.chars();
    let mut value = String::new();
    loop {
        value.push(match chars.next()? {
            '"' => return Some((value, chars.as_str())),
            '\\' => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                other => other,
            },
            other => other,
        });
    }
}

fn quote(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", text.replace('\n', "\\n").replace('\r', "\\r"))
}

pub(super) fn write(entries: &[Entry]) -> String {
    let version = env!("CARGO_PKG_VERSION");
    let mut text = format!("scummvm (\n\tauthor \"framelab\"\n\tversion \"{version}\"\n)\n");
    for entry in entries {
        text.push_str("\ngame (\n");
        let fields = [
            ("name", &entry.game_id),
            ("title", &entry.title),
            ("extra", &entry.extra),
            ("language", &entry.language),
            ("platform", &entry.platform),
            ("sourcefile", &entry.engine),
            ("engine", &entry.engine),
        ];
        for (key, value) in fields {
            text += &format!("\t{key} {}\n", quote(value));
        }
        for file in &entry.files {
            let size_key = match file.prefix {
                Prefix::Resource | Prefix::ResourceTail => "size-rd",
                _ => "size",
            };
            text += &format!(
                "\trom ( name {} {size_key} {} md5-{} {} )\n",
                quote(&file.name),
                file.size_text(),
                file.bytes,
                crate::name::without_controls(&file.hash_text(Some(Prefix::File))),
            );
        }
        text.push_str(")\n");
    }
    text
}
