//! The "unknown game variant" report that ScummVM prints and asks people to send in.

use super::table::tokens::{items, size, text, tokens};
use crate::{DIRECTOR, EntryFile, Prefix, name, platform};

/// The longest report that is read.
pub const MAX_BYTES: usize = 64 << 10;

const IDS: &str = "Matched game IDs for the ";

/// What a report says of one engine's match.
#[derive(Debug, Clone)]
pub struct Report {
    /// The engine's id.
    pub engine: String,
    /// Of the first game whose file names matched, such as `jman-win`.
    pub matched_id: Option<String>,
    /// The platform in that id.
    pub platform: Option<&'static str>,
    /// The Director version, which only the fallback detector finds.
    pub version: Option<u16>,
    /// With names encoded once, whatever the report did to them.
    pub files: Vec<EntryFile>,
}

/// Why a report could not be read.
#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    /// A stated limit is passed.
    #[error("a report is at most {} KiB", MAX_BYTES >> 10)]
    TooLarge,
    /// A line begins as a file's does, and then goes wrong.
    #[error("line {0} of the report is cut short; expected {{\"NAME\", 0, \"HASH\", SIZE}}")]
    BadLine(usize),
    /// It is no report.
    #[error("the report names no files; it needs ScummVM's lines {{\"NAME\", 0, \"HASH\", SIZE}}")]
    NoFiles,
}

impl Report {
    /// Reads the part for Director, or else the first. Text around it, such as a mail's quote
    /// marks, is passed over.
    pub fn parse(report: &str) -> Result<Self, ReportError> {
        if report.len() > MAX_BYTES {
            return Err(ReportError::TooLarge);
        }
        let report = report.replace(['“', '”'], "\"").replace('\u{a0}', " ");
        let mut parts = vec![Self::for_ids(DIRECTOR, None)];
        for (line, number) in report.lines().zip(1..) {
            if let Some((_, ids)) = line.split_once(IDS) {
                let (engine, ids) = ids.split_once(" engine:").unwrap_or((DIRECTOR, ""));
                parts.push(Self::for_ids(
                    engine,
                    ids.split([',', ' ']).find(|id| !id.is_empty()),
                ));
            }
            let starts_file = |&(at, _): &(usize, _)| line[at + 1..].trim_start().starts_with('"');
            for (at, _) in line.match_indices('{').filter(starts_file) {
                let end = line[at..].find("},").map_or(line.len(), |end| at + end + 1);
                let file = file(&line[at..end]).ok_or(ReportError::BadLine(number))?;
                parts
                    .last_mut()
                    .into_iter()
                    .for_each(|part| part.files.push(file.clone()));
            }
        }
        parts.retain(|part| !part.files.is_empty());
        parts.sort_by_key(|part| part.engine != DIRECTOR);
        let first = parts.into_iter().next().ok_or(ReportError::NoFiles)?;
        Ok(Self {
            version: fallback_version(&report),
            ..first
        })
    }

    fn for_ids(engine: &str, id: Option<&str>) -> Self {
        let mut words = id.unwrap_or_default().split('-').skip(1);
        Self {
            engine: engine.to_owned(),
            matched_id: id.map(str::to_owned),
            platform: words
                .find_map(|word| platform::find(word).ok())
                .map(|it| it.code),
            version: None,
            files: Vec::new(),
        }
    }
}

fn file(written: &str) -> Option<EntryFile> {
    let tokens = tokens(written.as_bytes()).ok()?;
    let [name, _, hash, written_size] = items(&tokens)?.0[..] else {
        return None;
    };
    // 2.9.0 encodes each name twice more.
    let name = name::encoded_once(&text(name)?);
    Some(EntryFile::written(
        name,
        &text(hash)?,
        Prefix::File,
        size(written_size)?,
    ))
}

/// From `Macromedia Director Game (v4.00/Windows)`, where later versions write `D4.00`.
fn fallback_version(report: &str) -> Option<u16> {
    let version = report
        .split_once("Director Game (")?
        .1
        .get(1..)?
        .split_once('/')?
        .0;
    version.replace('.', "").parse().ok()
}
