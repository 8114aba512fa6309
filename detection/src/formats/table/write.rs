//! Entries and titles as lines of C++.

use std::collections::BTreeMap;

use super::macros::{Defined, Flags, Macro};
use super::tokens::literal;
use super::{KIND, UNKNOWN_VERSION, USUAL_KIND};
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

/// The first titled edition of each game, by id. A later one does not rename it.
pub(in crate::formats) fn games<'a>(
    entries: impl DoubleEndedIterator<Item = &'a Entry>,
) -> impl Iterator<Item = &'a Entry> {
    let titled = entries.rev().filter(|entry| !entry.title.is_empty());
    let games: BTreeMap<_, _> = titled.map(|entry| (&entry.game_id, entry)).collect();
    games.into_values()
}

/// An entry without a version is there to be read again, but the compiler passes over it.
pub(in crate::formats) fn write_all(entries: &[Entry]) -> String {
    let entries = || entries.iter().filter(|entry| entry.engine == DIRECTOR);
    let titles: String = games(entries()).map(title_line).collect();
    let guarded = |entry: &Entry| match entry.version {
        Some(_) => entry_lines(entry),
        None => format!("#ifdef {UNKNOWN_VERSION}\n{}#endif\n", entry_lines(entry)),
    };
    let lines: String = entries().map(guarded).collect();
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

    let version = entry
        .version
        .map_or(UNKNOWN_VERSION.to_owned(), |it| it.to_string());
    let Some(call) = choose_macro(entry, macros) else {
        let fields = common_fields(entry, &["SUPPORT_STATUS"], "GUIO1(GUIO_NOASPECT)", header);
        let kind = entry.flags.iter().find(|flag| flag.starts_with(KIND));
        let kind = kind.map_or(USUAL_KIND, String::as_str);
        return format!("{comments}\t{{ {fields}, {kind}, {version} }},\n");
    };
    let mut arguments = vec![literal(&entry.game_id), literal(&entry.extra)];
    for file in &entry.files {
        arguments.extend([
            literal(&file.name),
            hash(entry, file, call.flags()),
            size(entry, file, header),
        ]);
    }
    let language = format!("Common::{}", language::constant_of(&entry.language, header));
    arguments.extend(call.takes_language.then_some(language));
    arguments.push(version);
    arguments.extend(call.takes_flags.then(|| entry.flags.join("|")));
    format!("{comments}\t{call}({}),\n", arguments.join(", "))
}

/// The braces that every engine on the common detector has in its rows.
pub(in crate::formats) fn common_fields(
    entry: &Entry,
    more_flags: &[&str],
    options: &str,
    header: &[u8],
) -> String {
    let flags = needed_flags(entry);
    let file = |file: &EntryFile| {
        let (name, hash) = (literal(&file.name), hash(entry, file, flags));
        format!("{{ {name}, 0, {hash}, {} }}, ", size(entry, file, header))
    };
    let files: String = entry.files.iter().map(file).collect();
    let mut names: Vec<&str> = flags.names().collect();
    names.extend(
        entry
            .flags
            .iter()
            .map(String::as_str)
            .filter(|it| !it.starts_with(KIND)),
    );
    names.extend(more_flags);
    if names.is_empty() {
        names.push("ADGF_NO_FLAGS");
    }
    format!(
        "{{ {}, {}, {{ {files}AD_LISTEND }}, Common::{}, Common::{}, {}, {options} }}",
        literal(&entry.game_id),
        literal(&entry.extra),
        language::constant_of(&entry.language, header),
        platform::constant_of(&entry.platform),
        names.join(" | "),
    )
}

/// 2.7.0 has only `-1` for any size, and from 2.9.0 on that does not compile.
fn size(entry: &Entry, file: &EntryFile, header: &[u8]) -> String {
    let has = |text: &[u8]| header.windows(text.len()).any(|it| it == text);
    // Without a hash nothing can name the data fork, and the flags would measure the other.
    let is_unnamed = file.md5.is_none()
        && matches!(file.prefix, Prefix::Data | Prefix::DataTail)
        && platform::has_forks(&entry.platform);
    match file.size.filter(|_| !is_unnamed) {
        Some(size) => size.to_string(),
        None if has(b" -1,") && !has(b"AD_NO_SIZE") => "-1".to_owned(),
        None => "AD_NO_SIZE".to_owned(),
    }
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
    if platform.macro_stem.is_none() || entry.flags.iter().any(|flag| flag.starts_with(KIND)) {
        return None;
    }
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

/// Where the files of an entry differ in kind, each says its own, as reviewers prefer.
fn hash(entry: &Entry, file: &EntryFile, flags: Flags) -> String {
    let all_alike = entry.files.iter().all(|other| other.prefix == file.prefix);
    let unprefixed = (all_alike || needs_flags(file)).then(|| flags.unprefixed());
    match file.md5 {
        Some(_) => literal(&file.hash_text(unprefixed)),
        None => "nullptr".to_owned(),
    }
}
