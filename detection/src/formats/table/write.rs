//! Entries and titles as lines of C++.

use std::collections::BTreeMap;

use super::UNKNOWN_VERSION;
use super::macros::{Defined, Flags, Macro};
use super::tokens::literal;
use crate::{DIRECTOR, Entry, EntryFile, Prefix, language, name, platform};

/// Where titles begin in ScummVM's list, with tabs of four columns.
const TITLE_COLUMN: usize = 28;

/// The entry's line for `gameDescriptions`, after a comment for each encoded name. Only macros that
/// every table since 2.7.0 has are used, and longhand where none fits.
pub fn entry_lines(entry: &Entry) -> String {
    lines_for(entry, &Defined::default(), b"")
}

/// The game's line for `directorGames`.
pub fn title_line(entry: &Entry) -> String {
    let start = format!("{{ {},", literal(&entry.game_id));
    let tabs = TITLE_COLUMN
        .saturating_sub(4 + start.len())
        .div_ceil(4)
        .max(1);
    format!(
        "\t{start}{}{} }},\n",
        "\t".repeat(tabs),
        literal(&entry.title)
    )
}

pub(in crate::formats) fn write_all(entries: &[Entry]) -> String {
    let entries = || entries.iter().filter(|entry| entry.engine == DIRECTOR);
    let titled = entries().filter(|entry| !entry.title.is_empty());
    let games: BTreeMap<_, _> = titled.map(|entry| (&entry.game_id, entry)).collect();
    let titles: String = games.into_values().map(title_line).collect();
    let lines: String = entries().map(entry_lines).collect();
    format!("\t// For directorGames[]\n{titles}\n\t// For gameDescriptions[]\n{lines}")
}

/// Like [`entry_lines`], with the macros and spellings of one header.
pub(super) fn lines_for(entry: &Entry, macros: &Defined, header: &[u8]) -> String {
    let mut names: Vec<_> = entry.files.iter().map(|file| &file.name).collect();
    names.dedup();
    let encoded = names
        .into_iter()
        .filter(|name| name::display(name) != **name);
    let comment =
        |name: &String| format!("\t// Original filename is \"{}\"\n", name::printable(name));
    let comments: String = encoded.map(comment).collect();

    let language = language_constant(&entry.language, header);
    let version = entry
        .version
        .map_or(UNKNOWN_VERSION.to_owned(), |it| it.to_string());
    let (id, extra) = (literal(&entry.game_id), literal(&entry.extra));
    let Some(call) = choose_macro(entry, macros) else {
        let flags = needed_flags(entry);
        let files = longhand_files(entry, flags);
        let platform = platform_constant(&entry.platform);
        let mut names: Vec<&str> = flags.names().collect();
        names.extend(
            entry
                .flags
                .iter()
                .map(String::as_str)
                .chain(["SUPPORT_STATUS"]),
        );
        let flags = names.join(" | ");
        return format!(
            "{comments}\t{{ {{ {id}, {extra}, {files}, {language}, {platform}, {flags}, GUIO1(GUIO_NOASPECT) }}, GID_GENERIC, {version} }},\n"
        );
    };
    let mut arguments = vec![id, extra];
    for file in &entry.files {
        arguments.extend([
            literal(&file.name),
            hash(entry, file, call.flags()),
            file.size_text(),
        ]);
    }
    arguments.extend(call.takes_language.then_some(language));
    arguments.push(version);
    arguments.extend(call.takes_flags.then(|| entry.flags.join("|")));
    format!("{comments}\t{call}({}),\n", arguments.join(", "))
}

/// `m` and `mt` can only be had from flags, and so can any prefix of a null hash.
fn needed_flags(entry: &Entry) -> Flags {
    let mut flagged = entry.files.iter().filter(|file| needs_flags(file));
    let (mac, tail) = match flagged.next().map(|file| file.prefix) {
        Some(prefix) => (
            matches!(prefix, Prefix::Mac | Prefix::MacTail),
            prefix.is_tail(),
        ),
        None => (platform::has_forks(&entry.platform), false),
    };
    let demo = entry.demo;
    Flags { mac, tail, demo }
}

fn needs_flags(file: &EntryFile) -> bool {
    match file.prefix {
        Prefix::Mac | Prefix::MacTail => true,
        Prefix::File | Prefix::FileTail => file.md5.is_none(),
        _ => false,
    }
}

fn choose_macro(entry: &Entry, macros: &Defined) -> Option<Macro> {
    let flags = needed_flags(entry);
    let platform = platform::find(&entry.platform).ok()?;
    let call = |takes_language| Macro {
        platform,
        demo: entry.demo,
        files: entry.files.len(),
        tail: flags.tail,
        takes_flags: !entry.flags.is_empty(),
        takes_language,
    };
    let plain = (entry.language == language::ENGLISH).then(|| call(false));
    let mut calls = plain.into_iter().chain([call(true)]);
    calls.find(|&call| call.flags() == flags && macros.offers(call))
}

fn longhand_files(entry: &Entry, flags: Flags) -> String {
    let item = |file| {
        let hash = hash(entry, file, flags);
        format!(
            "{{ {}, 0, {hash}, {} }}, ",
            literal(&file.name),
            file.size_text()
        )
    };
    format!(
        "{{ {}AD_LISTEND }}",
        entry.files.iter().map(item).collect::<String>()
    )
}

/// Where the files of an entry differ in kind, each says its own, as reviewers prefer.
fn hash(entry: &Entry, file: &EntryFile, flags: Flags) -> String {
    let all_alike = entry.files.iter().all(|other| other.prefix == file.prefix);
    let unprefixed = (all_alike || needs_flags(file)).then(|| flags.unprefixed());
    match file.hash_text(unprefixed).as_str() {
        "" => "nullptr".to_owned(),
        text => literal(text),
    }
}

fn language_constant(code: &str, header: &[u8]) -> String {
    let is_used = |name: &str| header.windows(name.len()).any(|it| it == name.as_bytes());
    let constant = language::find(code).map_or(code, |language| match language.constants {
        [_, older] if is_used(older) => older,
        constants => constants[0],
    });
    format!("Common::{constant}")
}

fn platform_constant(code: &str) -> String {
    let constant = match platform::find(code) {
        Ok(platform) => platform.constant,
        Err(_) if code.starts_with("kPlatform") => code,
        Err(_) => "kPlatformUnknown",
    };
    format!("Common::{constant}")
}
