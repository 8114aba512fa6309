//! From a game's folder, or ScummVM's report of it, to an entry that reviewers would accept.

mod files;
mod from_report;
mod launcher;
mod other_engine;
mod probe;
mod survey;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use utoipa::ToSchema;

pub use self::from_report::from_report;
use self::launcher::Launcher;
use self::probe::Role;
use crate::folder::{FileError, Folder};
use crate::formats::report::ReportError;
use crate::formats::{form, table};
use crate::language::{self, UnknownLanguage};
use crate::platform::{self, Platform, UnknownPlatform};
use crate::scan::{self, Status};
use crate::{DIRECTOR, Entry, InvalidEntry, lint, name};

/// What the contributor says of the edition. Whatever is left out is worked out or guessed.
#[derive(Debug, Clone, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = EditionDetails)]
pub struct Details {
    /// By default, that of the listed game with this title, or one made from the title.
    pub game_id: Option<String>,
    /// By default the folder's name. A listed game keeps its own.
    pub title: Option<String>,
    /// What sets the edition apart. By default `Demo` for a demo, else nothing.
    pub extra: Option<String>,
    /// A code or a name, or empty if it is unknown. By default a report's, or English.
    pub language: Option<String>,
    /// Chooses between the projectors of a hybrid disc, or overrides the one found.
    pub platform: Option<String>,
    /// Whether it is a demo.
    pub demo: bool,
    /// The Director version: 404 is 4.0.4.
    pub version: Option<u16>,
    /// The files to use, each as `[prefix:]path`; the projector comes first. After an empty first
    /// one, they are added to what is found.
    pub files: Vec<String>,
    /// ScummVM's id of the engine. By default it is guessed from the listed entries' file names.
    pub engine: Option<String>,
}

impl Details {
    fn engine(&self) -> Option<&str> {
        self.engine
            .as_deref()
            .map(str::trim)
            .filter(|it| !it.is_empty())
    }

    fn language_code(&self) -> Result<&'static str, UnknownLanguage> {
        Ok(language::find(self.language.as_deref().unwrap_or(language::ENGLISH))?.code)
    }

    /// The game's id, if it is given and listed.
    fn listed_game(&self, listed: &[Entry]) -> Option<&str> {
        let id = self.game_id.as_deref().map(str::trim);
        id.filter(|id| listed.iter().any(|it| it.game_id == *id))
    }
}

/// An entry, and what to know before using it.
#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = EntryProposal)]
pub struct Proposal {
    /// The entry.
    pub entry: Entry,
    /// Its line for `gameDescriptions`, after any comments.
    pub cpp: String,
    /// The game's line for `directorGames`.
    pub title_cpp: String,
    /// Whether the game is listed, so that the title line is not needed.
    pub title_listed: bool,
    /// Why these files, hashes and version were chosen.
    pub notes: Vec<String>,
    /// What a reviewer might object to.
    pub warnings: Vec<Warning>,
}

/// Something that a reviewer might object to.
#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = EntryWarning)]
pub struct Warning {
    /// Its kind: a lint rule, or one of those that the manual lists.
    pub code: &'static str,
    /// What is wrong, and what to do.
    pub message: String,
}

impl From<lint::Finding> for Warning {
    fn from(finding: lint::Finding) -> Self {
        Self {
            code: finding.rule.code(),
            message: format!("{}; {}", finding.message, finding.mend),
        }
    }
}

/// Why no entry can be proposed.
#[derive(Debug, thiserror::Error)]
pub enum ProposeError {
    /// A file could not be read, or has not been sent yet.
    #[error(transparent)]
    File(#[from] FileError),
    /// The report could not be read.
    #[error(transparent)]
    Report(#[from] ReportError),
    /// The details do not make a valid entry.
    #[error(transparent)]
    Invalid(#[from] InvalidEntry),
    /// The language is not known.
    #[error(transparent)]
    Language(#[from] UnknownLanguage),
    /// The platform is not known.
    #[error(transparent)]
    Platform(#[from] UnknownPlatform),
    /// Nothing in the folder can be launched.
    #[error(
        "found no Director projector or movie{} in the folder, nor the files of another engine's listed game; name the engine and the file to launch or, if this is a Mac game, check that its resource forks were copied",
        .0.map(|platform| format!(" for {platform}")).unwrap_or_default()
    )]
    NoLauncher(Option<&'static str>),
    /// The Mac files were copied without their resource forks.
    #[error("{}", lost_forks(.0))]
    LostForks(String),
    /// ScummVM compares names as Unicode.
    #[error("the name {0:?} is not UTF-8; copy the disc again with the right encoding")]
    NameEncoding(String),
}

fn lost_forks(evidence: &str) -> String {
    format!(
        "this Mac game has lost its resource forks ({evidence}). Copy the disc again in a way that keeps them, such as ScummVM's Dumper Companion"
    )
}

/// The notes and warnings that gather while an entry is made.
#[derive(Default)]
struct Remarks {
    notes: Vec<String>,
    warnings: Vec<Warning>,
}

impl Remarks {
    fn warn(&mut self, code: &'static str, message: String) {
        self.warnings.push(Warning { code, message });
    }
}

fn invalid(message: String) -> ProposeError {
    InvalidEntry(message).into()
}

/// The listed entries of one engine. Any but Director must have some, to learn its ways from.
fn of_engine(listed: &[Entry], engine: &str) -> Result<Vec<Entry>, ProposeError> {
    let own: Vec<_> = listed
        .iter()
        .filter(|it| it.engine == engine)
        .cloned()
        .collect();
    if own.is_empty() && engine != DIRECTOR {
        return Err(invalid(format!(
            "no entry of the engine {engine:.40?} is listed; import ScummVM's source tree, which also names the engines that have a detector of their own and get no entries here"
        )));
    }
    Ok(own)
}

/// Proposes an entry for the game in `folder`. `listed` are the entries known so far: they show
/// each engine's files, which hashes are shared, and which games have an id already.
pub fn from_folder(
    folder: &Folder,
    details: &Details,
    listed: &[Entry],
) -> Result<Proposal, ProposeError> {
    let mut remarks = Remarks::default();
    for problem in folder.problems() {
        remarks.warn("unreadable", problem.clone());
    }
    let engine = match details.engine() {
        Some(engine) => engine,
        None => guess_engine(folder, details, listed)?,
    };
    let platform = details
        .platform
        .as_deref()
        .map(platform::find)
        .transpose()?;
    if let Some(platform) = platform.filter(|it| engine == DIRECTOR && !platform::ALL.contains(it))
    {
        return Err(invalid(format!(
            "Director has no games for {}; if this is another engine's, give that engine's id",
            platform.code
        )));
    }
    let listed = &of_engine(listed, engine)?;
    match engine {
        DIRECTOR => for_director(folder, details, platform, listed, remarks),
        _ => other_engine::from_folder(folder, details, listed, remarks),
    }
}

/// A listed game's id tells most, then a hash that fits, then a projector, then file names.
fn guess_engine<'a>(
    folder: &Folder,
    details: &Details,
    listed: &'a [Entry],
) -> Result<&'a str, ProposeError> {
    let game = details.listed_game(listed);
    let mut own = listed.iter().filter(|it| Some(&*it.game_id) == game);
    if let Some(first) = own
        .next()
        .filter(|first| own.all(|it| it.engine == first.engine))
    {
        return Ok(&first.engine);
    }
    let Some((engines, has_hash)) = other_engine::guess(folder, listed)? else {
        return Ok(DIRECTOR);
    };
    if !has_hash {
        let director = of_engine(listed, DIRECTOR)?;
        match Launcher::find(folder, None, &director, &mut Remarks::default()) {
            Ok(launcher) if launcher.probe.role == Role::Projector => return Ok(DIRECTOR),
            Err(error @ ProposeError::File(FileError::NotSent(_))) => return Err(error),
            _ => {}
        }
    }
    match engines[..] {
        [engine] => Ok(engine),
        _ => Err(invalid(format!(
            "these engines all have games with such files: {}; give the engine's id",
            engines.join(", ")
        ))),
    }
}

fn for_director(
    folder: &Folder,
    details: &Details,
    platform: Option<&Platform>,
    listed: &[Entry],
    mut remarks: Remarks,
) -> Result<Proposal, ProposeError> {
    let mut chosen = files::named(folder, &details.files)?;
    let launcher = match (details.files.first(), chosen.first()) {
        (Some(first), Some((_, path))) if !first.is_empty() => {
            Launcher::named(folder, path, platform)?
        }
        _ => {
            let found = Launcher::find(folder, platform, listed, &mut remarks)?;
            chosen.insert(0, (None, found.path.clone()));
            found
        }
    };

    let known = scan::identify(folder, listed)?.filter(|it| it.status == Status::Known);
    let known: Vec<_> = known
        .iter()
        .flat_map(|it| &it.matches)
        .map(|it| &listed[it.entry])
        .collect();
    if let Some(same) = known.first() {
        let message = format!(
            "these files are already detected as {}; if this is another edition, give it its own extra text or language",
            same.describe()
        );
        remarks.warn("already-listed", message);
    }

    let mut entry = described(
        details,
        known.first().copied(),
        &name::display(folder.name()),
        listed,
    )?;
    entry.platform = platform
        .map_or(launcher.platform(), |it| it.code)
        .to_owned();
    entry.version = match details.version {
        Some(version) => Some(version),
        None => launcher.version(folder, listed, &mut remarks)?,
    };
    entry.files = files::choose(folder, &launcher, &chosen, &entry, listed, &mut remarks)?;
    finish(entry, listed, remarks)
}

/// An entry without files. `like` is a listed edition that it seems to be a variant of.
fn described(
    details: &Details,
    like: Option<&Entry>,
    fallback_title: &str,
    listed: &[Entry],
) -> Result<Entry, ProposeError> {
    let given = |text: &Option<String>| {
        let text = text.as_deref().map(str::trim);
        text.filter(|text| !text.is_empty()).map(str::to_owned)
    };
    let title = given(&details.title);
    let game_id = given(&details.game_id).unwrap_or_else(|| {
        let wanted = title.as_deref().unwrap_or(fallback_title);
        let namesake = listed
            .iter()
            .find(|it| it.title.eq_ignore_ascii_case(wanted));
        let game = like.filter(|_| title.is_none()).or(namesake);
        game.map_or_else(|| id_from(wanted), |it| it.game_id.clone())
    });
    let listed_title = listed
        .iter()
        .find(|it| it.game_id == game_id && !it.title.is_empty());
    let default_extra = if details.demo { "Demo" } else { "" };
    Ok(Entry {
        engine: DIRECTOR.to_owned(),
        title: listed_title
            .map(|it| it.title.clone())
            .or(title)
            .unwrap_or_else(|| fallback_title.to_owned()),
        game_id,
        extra: given(&details.extra).unwrap_or_else(|| default_extra.to_owned()),
        language: details.language_code()?.to_owned(),
        demo: details.demo,
        version: details.version,
        ..Entry::default()
    })
}

/// The title's ASCII letters and digits, without accents.
fn id_from(title: &str) -> String {
    let id: String = title
        .nfd()
        .filter(char::is_ascii_alphanumeric)
        .take(32)
        .collect();
    match id.as_str() {
        "" => "newgame".to_owned(),
        _ => id.to_ascii_lowercase(),
    }
}

fn finish(entry: Entry, listed: &[Entry], mut remarks: Remarks) -> Result<Proposal, ProposeError> {
    lint::check(&entry)?;
    let editions: Vec<_> = listed
        .iter()
        .filter(|it| it.game_id == entry.game_id)
        .collect();
    let same_title =
        |it: &&Entry| !it.title.is_empty() && it.title.eq_ignore_ascii_case(&entry.title);
    // Other engines seldom get a new game.
    if let Some(first) = editions.first().filter(|it| it.engine == DIRECTOR) {
        let message = format!(
            "the game {} is already listed, first as {}; if this is another game, give it another id",
            entry.game_id,
            first.describe()
        );
        remarks.warn("game-listed", message);
    } else if let Some(namesake) = listed
        .iter()
        .find(same_title)
        .filter(|_| editions.is_empty())
    {
        let id = &namesake.game_id;
        let message = format!("a game of this title is already listed; use its id, {id}");
        remarks.warn("game-listed", message);
    }
    if entry.version.is_none() && entry.engine == DIRECTOR {
        let message = "the Director version is unknown; give it, such as 404 for 4.0.4";
        remarks.warn("no-version", message.to_owned());
    }
    let findings = lint::among(&entry, listed);
    remarks
        .warnings
        .extend(findings.into_iter().map(Warning::from));
    Ok(Proposal {
        cpp: form::lines(&entry),
        title_cpp: table::title_line(&entry),
        title_listed: editions.iter().any(|it| !it.title.is_empty()),
        entry,
        notes: remarks.notes,
        warnings: remarks.warnings,
    })
}
