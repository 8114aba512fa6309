//! One entry of a table, from a macro call or from longhand.

use super::macros::{Flags, Macro};
use super::tokens::{Token, items, number, size, text};
use crate::formats::{FormatError, Lines, at};
use crate::{DIRECTOR, Entry, EntryFile, language, platform};

type Item<'t, 'a> = &'t [Token<'a>];

/// Name, hash and size.
type WrittenFile<'t, 'a> = (Item<'t, 'a>, Item<'t, 'a>, Option<Item<'t, 'a>>);

/// The pieces of an entry, wherever they stood.
struct Pieces<'t, 'a> {
    id: Item<'t, 'a>,
    extra: Item<'t, 'a>,
    files: Vec<WrittenFile<'t, 'a>>,
    language: Option<Item<'t, 'a>>,
    platform: String,
    flags: (Flags, Item<'t, 'a>),
    version: Item<'t, 'a>,
}

pub(super) fn from_call(
    call: Macro,
    flags: Flags,
    arguments: &[Item<'_, '_>],
    line: u32,
) -> Result<(Entry, Lines), FormatError> {
    let after_files = 2 + 3 * call.files;
    let version_at = after_files + usize::from(call.takes_language);
    let expected = version_at + 1 + usize::from(call.takes_flags);
    if arguments.len() != expected {
        let given = arguments.len();
        let hint = match given == expected + 1 && !call.takes_language {
            true => "; a language needs the macro that ends in _l",
            false => "",
        };
        return Err(at(
            line,
            format!("{call} takes {expected} arguments, not {given}{hint}"),
        ));
    }
    let pieces = Pieces {
        id: arguments[0],
        extra: arguments[1],
        files: triples(&arguments[2..after_files]),
        language: call.takes_language.then(|| arguments[after_files]),
        platform: call.platform.code.to_owned(),
        flags: (
            flags,
            arguments.get(version_at + 1).copied().unwrap_or_default(),
        ),
        version: arguments[version_at],
    };
    pieces.assemble(line)
}

/// `GENGAME1_(id, extra, files, language, platform, flags, version)` and its kin, on which the
/// other macros are built.
pub(super) fn from_general_call(
    name: &str,
    arguments: &[Item<'_, '_>],
    line: u32,
) -> Result<(Entry, Lines), FormatError> {
    let pieces = match *arguments {
        [
            id,
            extra,
            ref files @ ..,
            language,
            [platform],
            flags,
            version,
        ] if files.len() % 3 == 0 => {
            let tail = name.contains('t');
            Pieces {
                id,
                extra,
                files: triples(files),
                language: Some(language),
                platform: platform::code_of(platform.word()),
                flags: (
                    Flags {
                        tail,
                        ..Flags::default()
                    },
                    flags,
                ),
                version,
            }
        }
        _ => {
            return Err(at(
                line,
                "expected id, extra, files, language, platform, flags and version",
            ));
        }
    };
    pieces.assemble(line)
}

fn triples<'t, 'a>(arguments: &[Item<'t, 'a>]) -> Vec<WrittenFile<'t, 'a>> {
    let files = arguments.chunks_exact(3);
    files
        .map(|file| (file[0], file[1], Some(file[2])))
        .collect()
}

/// `{ { id, extra, files, language, platform, flags, options }, kind, version }`
pub(super) fn from_longhand(
    outer: &[Item<'_, '_>],
    line: u32,
) -> Result<(Entry, Lines), FormatError> {
    let pieces = longhand_pieces(outer).ok_or_else(|| {
        at(line, "expected a Director entry: { { id, extra, files, language, platform, flags, options }, GID, version }")
    })?;
    let (mut entry, lines) = pieces.assemble(line)?;
    let kind = outer[1].iter().map(Token::word);
    let kind = kind.filter(|&word| word.starts_with(super::KIND) && word != super::USUAL_KIND);
    entry.flags.extend(kind.map(str::to_owned));
    Ok((entry, lines))
}

fn longhand_pieces<'t, 'a>(outer: &[Item<'t, 'a>]) -> Option<Pieces<'t, 'a>> {
    let &[description, _, version] = outer else {
        return None;
    };
    let &[id, extra, files, language, [platform], flags, _] = items(description)?.0.as_slice()
    else {
        return None;
    };
    let files = match files.first()?.word() {
        "" => {
            let listed = items(files)?.0.into_iter().filter_map(items);
            let file = |(file, _): (Vec<Item<'t, 'a>>, usize)| match *file.as_slice() {
                [name, _, hash, size] => Some((name, hash, Some(size))),
                _ => None,
            };
            listed.map(file).collect::<Option<_>>()?
        }
        name if name.starts_with("AD_ENTRY") => {
            let width = if name.ends_with('s') { 3 } else { 2 };
            let arguments = items(&files[1..])?.0;
            let file = |file: &[Item<'t, 'a>]| {
                (file.len() == width).then(|| (file[0], file[1], file.get(2).copied()))
            };
            arguments.chunks(width).map(file).collect::<Option<_>>()?
        }
        _ => return None,
    };
    Some(Pieces {
        id,
        extra,
        files,
        language: Some(language),
        platform: platform::code_of(platform.word()),
        flags: (Flags::default(), flags),
        version,
    })
}

impl Pieces<'_, '_> {
    fn assemble(self, line: u32) -> Result<(Entry, Lines), FormatError> {
        let line_of = |item: Item<'_, '_>| item.first().map_or(line, |token| token.line);
        let expected = |item: Item<'_, '_>, what| at(line_of(item), format!("expected {what}"));
        let string = |item, what| text(item).ok_or_else(|| expected(item, what));

        let (mut flags, written) = self.flags;
        let is_further = |word: &&str| {
            !matches!(*word, "" | "0" | "ADGF_NO_FLAGS" | "SUPPORT_STATUS") && !flags.set(word)
        };
        let further: Vec<_> = written.iter().map(Token::word).filter(is_further).collect();

        let mut files = Vec::new();
        for &(name, hash, written_size) in &self.files {
            let size = match written_size {
                Some(item) => size(item).ok_or_else(|| expected(item, "a size, or -1"))?,
                None => None,
            };
            let name = string(name, "a file name in quotes")?;
            let hash = string(hash, "a hash in quotes")?;
            files.push(EntryFile::written(name, &hash, flags.unprefixed(), size));
        }
        let language = match self.language {
            None => language::ENGLISH.to_owned(),
            Some([constant]) if constant.word().contains('_') => language::code_of(constant.word()),
            Some(item) => return Err(expected(item, "a language such as Common::DE_DEU")),
        };
        let version = match self.version {
            [unknown] if unknown.word() == super::UNKNOWN_VERSION => None,
            item => {
                let version = number(item).and_then(|version| version.try_into().ok());
                Some(version.ok_or_else(|| expected(item, "a Director version such as 404"))?)
            }
        };
        let entry = Entry {
            engine: DIRECTOR.to_owned(),
            game_id: string(self.id, "a game id in quotes")?,
            title: String::new(),
            extra: string(self.extra, "the extra text in quotes")?,
            language,
            platform: self.platform,
            demo: flags.demo,
            version,
            flags: further.into_iter().map(str::to_owned).collect(),
            files,
            form: None,
        };
        let files = self.files.iter().map(|file| line_of(file.0)).collect();
        Ok((entry, Lines { entry: line, files }))
    }
}
