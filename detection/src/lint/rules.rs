//! The rules, with their words.

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::context::{Context, is_large};
use super::{Finding, Rule};
use crate::hash::is_hex;
use crate::name::{self, printable};
use crate::{DIRECTOR, Entry, EntryFile, Prefix, platform};

/// The MD5 of 5000 zero bytes.
const ZEROS: &str = "6bf95a48f366bdf8af3a198c7b723c77";

/// A hash that this many games have tells none of them apart.
const MANY_GAMES: usize = 5;

/// ScummVM offers no unknown variant of an entry that has only these names.
const COMMON_NAMES: &[&str] = &[
    "abc.exe",
    "bonus.exe",
    "data",
    "data.cab",
    "data.z",
    "data1.cab",
    "data1.hdr",
    "data2.cab",
    "data3.cab",
    "data4.cab",
    "data5.cab",
    "demo",
    "demo.exe",
    "demo.ini",
    "double-click me",
    "engine.exe",
    "game",
    "game.exe",
    "gamedata",
    "install.exe",
    "item.dat",
    "net.exe",
    "play.exe",
    "ppc",
    "shardcst.mmm",
    "shared.dir",
    "shared.dxr",
    "start.exe",
    "www.exe",
];

pub(crate) fn is_common_name(name: &str) -> bool {
    COMMON_NAMES
        .iter()
        .any(|common| common.eq_ignore_ascii_case(name))
}

pub(crate) fn has_only_common_names(entry: &Entry) -> bool {
    entry.files.iter().all(|file| is_common_name(&file.name))
}

pub(crate) fn is_zero_tail(file: &EntryFile) -> bool {
    file.prefix.is_tail() && file.md5.as_deref() == Some(ZEROS)
}

pub(super) fn apply(context: &Context<'_>, index: usize) -> Vec<Finding> {
    let entry = context.entries[index];
    let mut found = Found {
        entry: index,
        file: None,
        findings: Vec::new(),
    };
    whole_entry(&mut found, context, entry);
    for (place, file) in entry.files.iter().enumerate() {
        found.file = Some(place);
        spelling(&mut found, file);
        choice_of_hash(&mut found, entry, file);
        head_and_tail(&mut found, context, entry, file);
    }
    found.findings
}

struct Found {
    entry: usize,
    file: Option<usize>,
    findings: Vec<Finding>,
}

impl Found {
    fn add(&mut self, rule: Rule, subject: &str, message: String, mend: &str) -> &mut Finding {
        self.findings.push_mut(Finding {
            rule,
            entry: self.entry,
            file: self.file,
            subject: subject.to_owned(),
            message,
            mend: mend.to_owned(),
            other: None,
        })
    }
}

fn whole_entry<'a>(found: &mut Found, context: &Context<'a>, entry: &'a Entry) {
    let game = &entry.game_id;
    let first = context.first_alike[found.entry];
    if first != found.entry {
        let other = context.entries[first].describe();
        let message = format!("its files, hashes and sizes clash with those of {other}");
        let mend = "remove one of the two, or add a file in which they differ";
        found.add(Rule::Duplicate, game, message, mend).other = Some(first);
    }
    if has_only_common_names(entry) {
        let message = "it names only files that many games have".to_owned();
        found.add(
            Rule::CommonNames,
            game,
            message,
            "add a file with a name of its own",
        );
    }
    let games = |file| context.uses(entry, file).map_or(0, |uses| uses.games.len());
    if let Some(rarest) = entry.files.iter().min_by_key(|file| games(file))
        && games(rarest) >= MANY_GAMES
    {
        let message = format!(
            "each of its hashes is shared by {} games or more",
            games(rarest)
        );
        let mend = "hash a part that is the game's own (the tail, or a Mac projector's data fork), or add a movie";
        let md5 = rarest.md5.as_deref().unwrap_or_default();
        found.add(Rule::SharedHashes, md5, message, mend);
    }
    if entry.title.is_empty() {
        let mend = format!("add {{ \"{game}\", \"Title\" }} to the list of games");
        found.add(
            Rule::NoTitle,
            game,
            "the game has no title".to_owned(),
            &mend,
        );
    }
}

fn spelling(found: &mut Found, file: &EntryFile) {
    let name = &file.name;
    if let Some(md5) = file.md5.as_ref().filter(|md5| !is_hex(md5, 32)) {
        let tidy = md5.trim().to_ascii_lowercase();
        let mend = if is_hex(&tidy, 32) {
            format!("write \"{tidy}\"")
        } else {
            "take the hash with `framelab detect hash`".to_owned()
        };
        let message = format!(
            "the hash {md5:?} of {} is not 32 lower-case hex digits, so it cannot match",
            printable(name)
        );
        found.add(Rule::BadMd5, md5, message, &mend);
    }
    // An archive member is `type:archive:member`, and AGI's `*` is a wildcard.
    if file.prefix == Prefix::Archive || name == "*" {
        return;
    }
    let (matched, once) = (name::as_matched(name), name::encoded_once(name));
    if !matched.eq_ignore_ascii_case(name) {
        let message = format!("the name {name:?} is not encoded, so it cannot match");
        found.add(
            Rule::UnencodedName,
            name,
            message,
            &format!("write {once:?}"),
        );
    } else if once != matched {
        let message = format!("the name {name:?} is encoded more than once");
        found.add(
            Rule::OverEncodedName,
            name,
            message,
            &format!("write {once:?}"),
        );
    }
    for component in name.split('/') {
        let decoded = name::decode(component);
        if decoded != component && !is_nfc(&decoded) {
            let composed = name::encode(&decoded.nfc().collect::<String>());
            let message = format!(
                "the name {} is decomposed, so it misses copies with composed (NFC) names",
                printable(component)
            );
            let mend = format!("write {composed:?}, or keep an entry for each form");
            found.add(Rule::NotNfc, component, message, &mend);
        }
    }
}

fn choice_of_hash(found: &mut Found, entry: &Entry, file: &EntryFile) {
    let (name, shown) = (&file.name, printable(&file.name));
    if is_zero_tail(file) {
        let message = format!("the tail of {shown} is all zeros, which any padded file matches");
        found.add(
            Rule::ZeroTail,
            name,
            message,
            "hash its head, or another file",
        );
    }
    if file.prefix == Prefix::FileTail && platform::has_forks(&entry.platform) {
        let message = format!(
            "a bare t: hashes the container of {shown}, so the result depends on how the disc was copied"
        );
        let mend = "use rt: for the resource fork, or d: for the data fork";
        found.add(Rule::MacContainer, name, message, mend);
    }
    if file.size.is_none() {
        let message = format!("{shown} has no size, so any size matches");
        found.add(Rule::NoSize, name, message, "give the size");
    }
    let is_exe = name::display(name).to_ascii_lowercase().ends_with(".exe");
    if entry.engine == DIRECTOR && is_exe && !file.prefix.is_tail() {
        let message = format!("{shown} is hashed by its head, which is Director's stock player");
        found.add(Rule::ExeHead, name, message, "hash its tail (t:)");
    }
}

fn head_and_tail<'a>(
    found: &mut Found,
    context: &Context<'a>,
    entry: &'a Entry,
    file: &'a EntryFile,
) {
    let (Some(uses), Some(md5)) = (context.uses(entry, file), &file.md5) else {
        return;
    };
    let ((here, alike), (there, unlike)) = match (("head", &uses.heads), ("tail", &uses.tails)) {
        (heads, tails) if file.prefix.is_tail() => (tails, heads),
        ends => ends,
    };
    // The rarer use is the likelier mistake.
    if is_large(file) && alike.len() <= unlike.len() {
        let message = format!(
            "{md5:?} is the {here} of {} here, but a {there} in {}",
            printable(&file.name),
            context.entries[unlike[0]].describe()
        );
        let mend = "hash the file again, and correct the prefix or the hash";
        found.add(Rule::HeadAndTail, md5, message, mend).other = Some(unlike[0]);
    }
}
