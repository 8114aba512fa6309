//! The "unknown game variant" report that ScummVM prints and asks people to send in.

use super::table::tokens::{items, size, text, tokens};
use crate::{DIRECTOR, Entry, EntryFile, Prefix, language, name, platform};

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
    /// Those of all its matches. Names are encoded once, whatever the report did to them.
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
    /// Reads Director's first match, or else the first. Text around the report, such as a mail's
    /// quote marks, is passed over.
    pub fn parse(report: &str) -> Result<Self, ReportError> {
        let whole = WholeReport::parse(report)?;
        let director = whole.matches.iter().find(|it| it.engine == DIRECTOR);
        let first = director.unwrap_or(&whole.matches[0]);
        Ok(Self {
            engine: first.engine.clone(),
            matched_id: Some(first.id.clone()).filter(|id| !id.is_empty()),
            platform: first.words(None).platform,
            version: whole.version,
            files: whole.files,
        })
    }
}

/// All that a report says.
pub(crate) struct WholeReport {
    /// At least one. Bare lines of files count as Director's, with an empty id.
    pub matches: Vec<Matched>,
    pub files: Vec<EntryFile>,
    pub version: Option<u16>,
    /// The file that Director's fallback detector hashed.
    pub projector: Option<EntryFile>,
    /// A name whose hash may be of the head or of the tail.
    pub doubtful: Option<String>,
}

/// A listed edition whose file names are all there.
pub(crate) struct Matched {
    pub engine: String,
    /// The game's id, and then words such as `demo`, `win` and `ja`.
    pub id: String,
}

/// What the words of an id say.
#[derive(Default)]
pub(crate) struct IdWords {
    pub demo: bool,
    pub platform: Option<&'static str>,
    pub language: Option<&'static str>,
}

impl Matched {
    pub fn is_fallback(&self) -> bool {
        self.engine == DIRECTOR && self.id.ends_with("-fallback")
    }

    pub fn is_of(&self, listed: &Entry) -> bool {
        let rest = self.id.strip_prefix(&listed.game_id);
        self.engine == listed.engine
            && !self.is_fallback()
            && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
    }

    pub fn words(&self, game_id: Option<&str>) -> IdWords {
        let rest = game_id.and_then(|id| self.id.strip_prefix(id));
        let mut said = IdWords::default();
        let mut language = Vec::new();
        for word in rest.unwrap_or(&self.id).split('-').skip(1) {
            match (word, platform::find(word)) {
                ("demo", _) => said.demo = true,
                ("cd", _) => {}
                (_, Ok(platform)) => said.platform = Some(platform.code),
                _ if word.len() == 2 => language.push(word),
                _ => {}
            }
        }
        said.language = language::in_id(&language.join("_")).map(|it| it.code);
        said
    }
}

impl WholeReport {
    pub fn parse(report: &str) -> Result<Self, ReportError> {
        if report.len() > MAX_BYTES {
            return Err(ReportError::TooLarge);
        }
        let report = report.replace(['“', '”'], "\"").replace('\u{a0}', " ");
        let mut files = Vec::new();
        for (line, number) in report.lines().zip(1..) {
            let starts_file = |&(at, _): &(usize, _)| line[at + 1..].trim_start().starts_with('"');
            for (at, _) in line.match_indices('{').filter(starts_file) {
                let end = line[at..].find("},").map_or(line.len(), |end| at + end + 1);
                let file = file(&line[at..end]).ok_or(ReportError::BadLine(number))?;
                if !files.contains(&file) {
                    files.push(file);
                }
            }
        }
        if files.is_empty() {
            return Err(ReportError::NoFiles);
        }
        let mut whole = Self {
            matches: report.split(IDS).skip(1).flat_map(matches).collect(),
            files,
            version: fallback_version(&report),
            projector: None,
            doubtful: None,
        };
        if whole.matches.is_empty() {
            let (engine, id) = (DIRECTOR.to_owned(), String::new());
            whole.matches.push(Matched { engine, id });
        }
        if whole.matches.iter().any(Matched::is_fallback) {
            whole.find_projector();
        }
        Ok(whole)
    }

    /// The fallback detector hashes a projector's tail, and up to 2.9.0 leaves out the `t:`.
    fn find_projector(&mut self) {
        let programs = |prefix| -> Vec<_> {
            let is_program = |it: &EntryFile| it.name.to_ascii_lowercase().ends_with(".exe");
            let files = self
                .files
                .iter()
                .filter(|it| it.prefix == prefix && is_program(it));
            files.cloned().collect()
        };
        let (mut bare, tails) = (programs(Prefix::File), programs(Prefix::FileTail));
        let as_tail = |file: &EntryFile| EntryFile {
            prefix: Prefix::FileTail,
            ..file.clone()
        };
        let twin = bare.iter().find(|it| tails.contains(&as_tail(it))).cloned();
        bare.retain(|it| tails.iter().all(|tail| tail.name != it.name));
        match (twin, &bare[..], &tails[..]) {
            (Some(twin), ..) => {
                self.files.retain(|it| *it != twin);
                self.projector = Some(as_tail(&twin));
            }
            (_, [only], []) => {
                let own = self.files.iter_mut().filter(|it| *it == only);
                own.for_each(|it| it.prefix = Prefix::FileTail);
                self.projector = Some(as_tail(only));
            }
            (_, [], [only]) => self.projector = Some(only.clone()),
            (_, bare, _) => self.doubtful = bare.first().map(|it| it.name.clone()),
        }
    }
}

/// From `director engine: jman-win, jman-mac`, which may be wrapped and quoted.
fn matches(text: &str) -> Vec<Matched> {
    let mut words = text
        .split_whitespace()
        .filter(|word| word.contains(char::is_alphanumeric));
    let engine = words.next().unwrap_or_default();
    let mut matches = Vec::new();
    for word in words.skip(1).take_while(|word| !word.starts_with('{')) {
        let (engine, id) = (engine.to_owned(), word.trim_end_matches(',').to_owned());
        matches.push(Matched { engine, id });
        if !word.ends_with(',') {
            break;
        }
    }
    matches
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
