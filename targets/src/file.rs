//! Finding and reading a target file, in either format.

use std::env;
use std::path::{self, Path, PathBuf};

use framelab_model::Driver;

use crate::mistake::{Mistake, MistakeKind};
use crate::source::{Source, read_small};
use crate::{Declared, Registered, native, upstream};

/// The name of a target file in the lab's own format.
pub const DEFAULT_FILE: &str = "framelab.toml";

const UPSTREAM_FILE: &str = "targets.json";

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
    /// In the file's order, with distinct ids.
    pub targets: Vec<Declared>,
    pub(crate) source: Source,
}

impl TargetFile {
    /// The file that is meant: the given one, or one with a usual name in the given folder, or
    /// else in the current folder or the base folder.
    pub fn find(given: Option<&Path>, options: &Options) -> Result<PathBuf, Mistake> {
        let folder = match given {
            Some(file) if !file.is_dir() => return Ok(file.to_owned()),
            Some(folder) => folder,
            None => Path::new(""),
        };
        let usual = folder.join(DEFAULT_FILE);
        let basedir = options.basedir.iter().filter(|_| given.is_none());
        [usual.clone(), folder.join(UPSTREAM_FILE)]
            .into_iter()
            .chain(basedir.map(|basedir| basedir.join(UPSTREAM_FILE)))
            .find(|file| file.exists())
            .ok_or_else(|| unreadable(&usual, "there is no target file"))
    }

    /// Reads a file, and looks at no other.
    pub fn read(path: &Path, options: &Options) -> Result<Self, Mistake> {
        let bytes = read_small(path)
            .map_err(|error| unreadable(path, &format!("cannot read the target file: {error}")))?;
        let file = Self::parse(path, &bytes, options)?;
        if file.targets.is_empty() {
            let mistake = file.source.mistake(None, "it holds no target");
            return Err(mistake.mend("register a game with `framelab targets add DIR`"));
        }
        Ok(file)
    }

    pub(crate) fn parse(path: &Path, bytes: &[u8], options: &Options) -> Result<Self, Mistake> {
        let source = Source::decode(path, bytes)?;
        let absolute = |path: &Path| {
            path::absolute(path).map_err(|error| source.mistake(None, error.to_string()))
        };
        let path = absolute(path)?;
        let beside = path.parent().unwrap_or(&path);
        let mut targets = if is_json(&path, &source.text) {
            upstream::read(
                &source,
                &absolute(options.basedir.as_deref().unwrap_or(beside))?,
            )?
        } else {
            native::read(&source, beside)?
        };
        if options.screenshots {
            targets.iter_mut().for_each(take_screenshots);
        }
        Ok(Self {
            path,
            targets,
            source,
        })
    }

    /// The folder that its paths start from.
    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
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
        .mend("name one with `--targets FILE`, or make one with `framelab targets add DIR`")
}
