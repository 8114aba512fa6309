//! From what a file says to what is on this machine.

mod names;
mod play;
mod scripts;
mod settings;

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use framelab_model::{DataHome, Digest, Driver, Target};

pub use self::scripts::{SCRIPT_TAIL_MILLIS, is_from_scripts, scripts_folder, scripts_in};
pub(crate) use self::settings::SOURCE_CHECKS;
use crate::cases::Contents;
use crate::data::walk;
use crate::discover::configured_games;
use crate::mistake::{Mistake, MistakeKind, did_you_mean};
use crate::source::Span;
use crate::{Declared, TargetFile};

/// Makes ScummVM run a script's text, which is all that a compiled source folder has.
const SOURCE_FLAG: &str = "nobytecode";

/// A target with its cases, and where its files are on this machine.
#[derive(Debug, Clone)]
pub struct Registered {
    /// Its data has a digest only if the file gives one. If its data comes with the build it has
    /// no cases yet: see [`fill_from_build`](crate::fill_from_build).
    pub target: Target,
    /// The id, or in upstream's list the first part of it.
    pub name: String,
    /// Where its data should be; none if that comes with the build.
    pub folder: Option<PathBuf>,
    /// Whether that folder is there.
    pub found: bool,
    /// The cases that are movie source folders, and must be compiled.
    pub sources: Vec<String>,
    /// Its expected files and reference pictures.
    pub attachments: Vec<(Digest, PathBuf)>,
}

/// A file's targets, and all that is wrong with them.
#[derive(Debug, Clone, Default)]
pub struct Resolved {
    pub targets: Vec<Registered>,
    pub mistakes: Vec<Mistake>,
}

impl Resolved {
    /// Itself, unless a mistake stops a run.
    pub fn runnable(self) -> Result<Self, Mistake> {
        match self.mistakes.iter().find(|it| it.kind().stops_a_run()) {
            Some(mistake) => Err(mistake.clone()),
            None => Ok(self),
        }
    }
}

impl TargetFile {
    /// Matches patterns, applies each case's settings and reads the files that they name.
    pub fn resolve(&self) -> Resolved {
        let mut resolved = Resolved::default();
        // Many of upstream's targets share a folder.
        let mut listed = HashMap::new();
        for declared in &self.targets {
            let resolver = Resolver {
                file: self,
                declared,
                mistakes: &mut resolved.mistakes,
                attachments: Vec::new(),
            };
            resolved.targets.push(resolver.resolve(&mut listed));
        }
        resolved
    }
}

struct Resolver<'a> {
    file: &'a TargetFile,
    declared: &'a Declared,
    mistakes: &'a mut Vec<Mistake>,
    attachments: Vec<(Digest, PathBuf)>,
}

impl Resolver<'_> {
    fn resolve(mut self, listed: &mut HashMap<PathBuf, Contents>) -> Registered {
        let declared = self.declared;
        let mut target = declared.target.clone();
        let (mut found, mut sources) = (false, Vec::new());
        if let Some(folder) = &declared.folder {
            if !listed.contains_key(folder) {
                listed.extend(self.list(folder).map(|contents| (folder.clone(), contents)));
            }
            let contents = listed.get(folder);
            found = contents.is_some();
            let names = self.names(contents);
            let movies = names
                .iter()
                .map(|name| self.start_of(name, contents).map_or(&**name, |it| it.0));
            for movie in movies {
                let is_source =
                    self.plays_movies() && contents.is_some_and(|it| it.is_source(movie));
                if is_source && !sources.iter().any(|it| it == movie) {
                    sources.push(movie.to_owned());
                }
            }
            if found {
                self.check_rules(&names);
                self.check_game(folder);
            }
            if let (Some(source), DataHome::Worker { .. }) = (sources.first(), &target.data.home) {
                let message =
                    format!("{source:?} is a movie's source, which workers do not compile");
                self.note(
                    MistakeKind::Invalid,
                    &declared.path.span,
                    message,
                    r#"remove data = "worker""#,
                );
            }
            for name in &names {
                let source = sources.contains(name).then(|| folder.join(name));
                // Without the data no case will run, and these files may be gone with it.
                let will_run = found || target.data.digest.is_some();
                let mut case = self.case(name.clone(), source.as_deref(), will_run);
                if let Some((movie, frame)) = self.start_of(name, contents) {
                    (case.file, case.start_frame) = (Some(movie.to_owned()), Some(frame));
                }
                if contents.is_some_and(|it| it.has_movie(case.file.as_ref().unwrap_or(name))) {
                    self.keep_whole(&mut case);
                }
                target.cases.push(case);
            }
            self.check_former_names(&target.cases);
            let scripted = self.scripted(&target.cases);
            target.cases.extend(scripted);
            self.fit_to_plays(&mut target);
        }
        if let Driver::Scummvm(driver) = &mut target.driver
            && declared.default_flags
            && !sources.is_empty()
        {
            driver.debugflags.push(SOURCE_FLAG.to_owned());
        }
        Registered {
            target,
            name: declared.name.clone(),
            folder: declared.folder.clone(),
            found,
            sources,
            attachments: self.attachments,
        }
    }

    /// Whether its cases are files that the engine opens, not words that it is passed.
    fn plays_movies(&self) -> bool {
        let target = &self.declared.target;
        matches!(target.driver, Driver::Scummvm(_)) && target.sdl.is_none()
    }

    fn note(&mut self, kind: MistakeKind, span: &Span, message: String, mend: impl Into<String>) {
        let mistake = self.declared.mistake(&self.file.sources, span, message);
        self.mistakes
            .push(mistake.of(kind, &self.declared.target.id).mend(mend));
    }

    /// Where a path starts from: the folder of the file that has it, which for a default may not be
    /// the target's own.
    fn folder_of(&self, template: &str, span: &Span) -> &Path {
        match template.starts_with("{path}") {
            true => &self.declared.beside,
            false => &self.file.sources.of(span, self.declared.file).folder,
        }
    }

    fn list(&mut self, folder: &Path) -> Option<Contents> {
        let span = &self.declared.path.span;
        match walk::list(folder) {
            Ok(listing) => {
                return Some(Contents::of(listing.files.iter().map(|(path, _)| &**path)));
            }
            Err(walk::SnapshotError::Unreadable { path, source })
                if path == folder && source.kind() == ErrorKind::NotFound =>
            {
                // With a digest, the folder need only be on the workers.
                if self.declared.target.data.digest.is_none() {
                    let message = format!("the folder {folder:?} is missing");
                    self.note(
                        MistakeKind::MissingFolder,
                        span,
                        message,
                        self.where_folders_are(folder),
                    );
                }
            }
            Err(error) => {
                let message = error.with_cause();
                self.note(
                    MistakeKind::Invalid,
                    span,
                    message,
                    "name the game's folder, and make all of it readable",
                );
            }
        }
        None
    }

    fn where_folders_are(&self, folder: &Path) -> String {
        let advice = match &self.declared.path {
            path if path.value.contains('\\') => "write the path with /",
            path if path.value.starts_with('~') => "~ has no meaning here: write the path in full",
            path if path.span.is_some() => "`path` is relative to the target file",
            _ => "`directory` is under $TARGETS_BASEDIR, or else beside the target file",
        };
        let beside = folder.parent().and_then(|above| above.read_dir().ok());
        let beside = beside
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.path().is_dir());
        let mut names: Vec<_> = beside
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect();
        names.sort();
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        did_you_mean(&name, names.iter().map(String::as_str), advice)
    }

    /// Without its section, ScummVM refuses every case.
    fn check_game(&mut self, folder: &Path) {
        let Driver::Scummvm(driver) = &self.declared.target.driver else {
            return;
        };
        if let Some(id) = &driver.game_id
            && let Some(games) = configured_games(folder)
            && !games.iter().any(|game| game.eq_ignore_ascii_case(id))
        {
            let mend = did_you_mean(
                id,
                games.iter().map(String::as_str),
                "add the section, or correct `game_id`",
            );
            let message = format!("the scummvm.conf in {folder:?} has no section [{id}]");
            self.note(
                MistakeKind::MissingGame,
                &self.declared.path.span,
                message,
                mend,
            );
        }
    }
}
