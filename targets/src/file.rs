//! Finding and reading a target file, in either format.

use std::collections::HashSet;
use std::env;
use std::path::{self, Path, PathBuf};

use framelab_model::Driver;

use crate::list::List;
use crate::mistake::{Mistake, MistakeKind};
use crate::source::{Source, Sources, read_small};
use crate::{Declared, Registered, native};

/// The name of a target file in the lab's own format.
pub const DEFAULT_FILE: &str = "framelab.toml";

pub(crate) const UPSTREAM_FILE: &str = "targets.json";

/// What, besides the file, decides its targets.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The folder that upstream's directories are under, where that is not the file's own.
    pub basedir: Option<PathBuf>,
    /// Turns pictures on for ScummVM targets that do not ask for them.
    pub screenshots: bool,
}

impl Options {
    /// With upstream's `TARGETS_BASEDIR`.
    pub fn from_env() -> Self {
        let basedir = env::var_os("TARGETS_BASEDIR").filter(|dir| !dir.is_empty());
        Self {
            basedir: basedir.map(PathBuf::from),
            screenshots: false,
        }
    }
}

/// A `framelab.toml` or a `targets.json` that makes sense in itself.
#[derive(Debug)]
pub struct TargetFile {
    /// Absolute.
    pub path: PathBuf,
    /// The included ones and then its own, in order and with distinct ids.
    pub targets: Vec<Declared>,
    /// What is ignored in its files, or beside them.
    pub warnings: Vec<Mistake>,
    /// The engine to run where none is named.
    pub engine: Option<PathBuf>,
    /// The folder of ScummVM's fonts and data files, for a build on this machine that lacks them.
    pub engine_data: Option<PathBuf>,
    pub(crate) sources: Sources,
    /// Whether its own `[defaults]` have `play`.
    pub(crate) plays_by_default: bool,
    /// The real paths of it and all that it includes.
    files: HashSet<PathBuf>,
}

impl TargetFile {
    /// The file that is meant: the given one, or one with a usual name in the given folder, or
    /// else in the current folder or the base folder.
    pub fn find(given: Option<&Path>, options: &Options) -> Result<PathBuf, Mistake> {
        let folder = match given {
            Some(file) if !file.is_dir() => return Ok(file.to_owned()),
            folder => folder,
        };
        let usual = folder.unwrap_or(Path::new("")).join(DEFAULT_FILE);
        std::iter::once(usual.clone())
            .chain(upstream_files(folder, options))
            .find(|file| file.exists())
            .ok_or_else(|| unreadable(&usual, "there is no target file"))
    }

    /// Reads the file that is [meant](Self::find), and warns of a `targets.json` that it hides.
    pub fn open(given: Option<&Path>, options: &Options) -> Result<Self, Mistake> {
        let mut file = Self::read(&Self::find(given, options)?, options)?;
        let is_hidden = |it: &PathBuf| it.canonicalize().is_ok_and(|it| !file.files.contains(&it));
        if given.is_none_or(Path::is_dir)
            && !is_json(&file.path, &file.source().text)
            && let Some(hidden) = upstream_files(given, options).find(is_hidden)
        {
            let name = if hidden.is_relative() {
                Path::new(UPSTREAM_FILE)
            } else {
                &hidden
            };
            let message = format!(
                "{hidden:?} is not run: write include = [{name:?}] at the top of this file, or choose one with --targets"
            );
            file.warnings.push(file.sources.mistake(None, message));
        }
        Ok(file)
    }

    /// Reads a file and those that it includes, and looks at no other.
    pub fn read(path: &Path, options: &Options) -> Result<Self, Mistake> {
        let bytes = read_small(path)
            .map_err(|error| unreadable(path, &format!("cannot read the target file: {error}")))?;
        let file = Self::parse(path, &bytes, options)?;
        if file.targets.is_empty() {
            let mistake = file.sources.mistake(None, "it holds no target");
            return Err(mistake.mend("register a game with `framelab targets add DIR`"));
        }
        Ok(file)
    }

    pub(crate) fn parse(path: &Path, bytes: &[u8], options: &Options) -> Result<Self, Mistake> {
        let mut list = List::read(path, bytes, options)?;
        if options.screenshots {
            list.targets.iter_mut().for_each(take_screenshots);
        }
        let path =
            path::absolute(path).map_err(|error| list.sources.mistake(None, error.to_string()))?;
        Ok(Self {
            path,
            targets: list.targets,
            warnings: list.warnings,
            engine: list.engine,
            engine_data: list.engine_data,
            sources: list.sources,
            plays_by_default: list.plays_by_default,
            files: list.files,
        })
    }

    /// Has the targets with a `path_in_build` take their data from the build, as a fleet does.
    pub fn take_from_builds(&mut self) {
        for declared in &mut self.targets {
            if let Some(home) = declared.in_build.take() {
                (declared.target.data.home, declared.folder) = (home, None);
            }
        }
    }

    /// Its own text.
    pub(crate) fn source(&self) -> &Source {
        self.sources.at(0)
    }
}

/// Where a `targets.json` is looked for: in a given folder, or else here and in the base folder.
fn upstream_files<'a>(
    given: Option<&'a Path>,
    options: &'a Options,
) -> impl Iterator<Item = PathBuf> {
    let basedir = options.basedir.as_deref().filter(|_| given.is_none());
    let folders = std::iter::once(given.unwrap_or(Path::new(""))).chain(basedir);
    folders.map(|folder| folder.join(UPSTREAM_FILE))
}

/// Every target of a file, resolved against this machine's folders, or the first mistake that
/// would stop a run.
pub fn load(file: &Path, options: &Options) -> Result<Vec<Registered>, Mistake> {
    let resolved = TargetFile::read(file, options)?.resolve();
    Ok(resolved.runnable()?.targets)
}

pub(crate) fn is_json(path: &Path, text: &str) -> bool {
    let in_list = text.trim_start().strip_prefix('[');
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("json"))
        || in_list.is_some_and(|rest| rest.trim_start().starts_with('{'))
}

fn take_screenshots(declared: &mut Declared) {
    if let (Driver::Scummvm(driver), None) = (&mut declared.target.driver, declared.target.sdl)
        && !driver
            .debugflags
            .iter()
            .any(|flag| flag == native::SCREENSHOT_FLAG)
    {
        driver.debugflags.push(native::SCREENSHOT_FLAG.to_owned());
    }
}

fn unreadable(path: &Path, message: &str) -> Mistake {
    Mistake::new(MistakeKind::Invalid, &path.to_string_lossy(), message)
        .mend("name one with `--targets FILE`, or make one with `framelab init` or `framelab targets add DIR`")
}
