//! SCUMM's list of checksums. It names no files, so each row gets the name that fits it best among
//! those that the engine looks for.

use super::common::{Item, array, constant, fields, titles};
use super::{Rows, SCUMM};
use crate::formats::table::tokens::{Token, size, text};
use crate::formats::{FormatError, at};
use crate::{Entry, EntryFile, Prefix, language, name, platform};

const HASHED_BYTES: u64 = 1 << 20;

/// A name that the engine looks for. An empty language, platform or variant fits any.
struct Sought {
    game_id: String,
    name: String,
    language: String,
    platform: String,
    variant: String,
}

pub(super) fn rows(code: &[Token<'_>]) -> Result<Rows, FormatError> {
    let rows = |name| array(code, name).unwrap_or_default();
    let sought: Vec<_> = rows("gameFilenamesTable")
        .into_iter()
        .filter_map(sought)
        .collect();
    let (titles, _) = titles(&rows("gameDescriptions"));
    let mut entries = Vec::new();
    for row in rows("md5table") {
        let fields = fields(row);
        if fields.first().and_then(|md5| text(md5)).as_deref() == Some("") {
            break;
        }
        let line = row.first().map_or(1, |token| token.line);
        let expected = "expected { md5, id, variant, extra, size, language, platform }";
        let mut entry = entry(&fields, &sought).ok_or_else(|| at(line, expected))?;
        entry.title = titles
            .get(&entry.game_id.to_ascii_lowercase())
            .cloned()
            .unwrap_or_default();
        entries.push((entry, line));
    }
    Ok(Rows {
        entries,
        last_title: None,
    })
}

fn sought(row: Item<'_, '_>) -> Option<Sought> {
    let [id, pattern, method, language, platform, variant] = fields(row)[..] else {
        return None;
    };
    let pattern = text(pattern)?;
    let name = match constant(method)? {
        "kGenUnchanged" => pattern,
        "kGenHEPC" | "kGenHEIOS" => format!("{pattern}.he0"),
        "kGenHEMac" => format!("{pattern} (0)"),
        "kGenHEMacNoParens" => format!("{pattern} 0"),
        "kGenDiskNum" | "kGenRoomNum" => {
            let (before, rest) = pattern.split_once('%')?;
            let (width, after) = rest.split_once('d')?;
            let width = width.trim_start_matches('.').parse::<u8>().unwrap_or(1);
            format!("{before}{}{after}", "0".repeat(width.into()))
        }
        _ => return None,
    };
    Some(Sought {
        game_id: text(id)?,
        name: name::as_matched(&name),
        language: language::code_of(constant(language)?),
        platform: platform::code_of(constant(platform)?),
        variant: text(variant)?,
    })
}

fn entry(written: &[Item<'_, '_>], sought: &[Sought]) -> Option<Entry> {
    let &[md5, id, variant, extra, length, language, platform] = written else {
        return None;
    };
    let (game_id, variant, extra) = (text(id)?, text(variant)?, text(extra)?);
    let language = language::code_of(constant(language)?);
    let platform = platform::code_of(constant(platform)?);
    let demo = extra.contains("Demo");
    let misfit = |it: &&Sought| {
        let pairs = [
            (&it.variant, &variant),
            (&it.platform, &platform),
            (&it.language, &language),
        ];
        let set = || pairs.iter().filter(|(own, _)| !own.is_empty());
        (
            set().filter(|(own, wanted)| own != wanted).count(),
            it.name.to_ascii_lowercase().contains("demo") != demo,
            std::cmp::Reverse(set().count()),
        )
    };
    let own = sought
        .iter()
        .filter(|it| it.game_id.eq_ignore_ascii_case(&game_id));
    let name = own
        .min_by_key(misfit)
        .map_or(&game_id, |it| &it.name)
        .clone();
    let file = EntryFile {
        bytes: HASHED_BYTES,
        ..EntryFile::written(name, &text(md5)?, Prefix::File, size(length)?)
    };
    Some(Entry {
        engine: SCUMM.to_owned(),
        game_id,
        extra,
        language,
        platform,
        demo,
        files: vec![file],
        ..Entry::default()
    })
}
