//! Finds the build that `--engine` names.

mod archive;
mod dependencies;
mod engine_data;
mod libraries;
mod named;

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

pub use engine_data::EngineData;
use framelab_model::{Build, BuildKind, Tree};
use framelab_targets::{HashCache, SnapshotError, snapshot, snapshot_file};
use rustix::fs::{Access, access};

/// The program in a folder or an archive, unless `--exe` names another.
const DEFAULT_EXE: &str = "scummvm";

/// A build for a browser has no program, and a file with one of these endings stands for it.
const WEB_ENDINGS: [&str; 3] = [".html", ".js", ".mjs"];

/// A build on this machine.
#[derive(Debug, Clone)]
pub struct LocalBuild {
    pub build: Build,
    pub tree: Tree,
    /// The folder that the tree's paths start from.
    pub root: PathBuf,
}

/// Why `--engine` gave no build.
#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error(
        "cannot read the engine {path:?}; --engine takes a program, or a folder or archive that holds one"
    )]
    Unreadable { path: PathBuf, source: io::Error },
    #[error("{engine:?} holds no program {exe:?}; name the program in it with --exe")]
    NoProgram { engine: PathBuf, exe: String },
    #[error("--exe {0:?} must be a path inside the build, such as bin/scummvm")]
    ExeOutside(String),
    #[error("the engine {path:?} is not executable: {reason}")]
    NotExecutable { path: PathBuf, reason: String },
    #[error("cannot unpack {path:?}: {reason}")]
    BadArchive { path: PathBuf, reason: String },
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
    #[error("cannot write to the cache {path:?}")]
    Cache { path: PathBuf, source: io::Error },
}

impl BuildError {
    /// Whether the user can fix it by naming another engine.
    pub fn is_bad_input(&self) -> bool {
        !matches!(self, Self::Cache { .. })
    }

    fn unreadable(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Unreadable {
            path: path.to_owned(),
            source,
        }
    }
}

impl LocalBuild {
    /// The build in an executable, a folder or an archive. Archives are unpacked under `cache`.
    pub fn resolve(engine: &Path, exe: Option<&str>, cache: &Path) -> Result<Self, BuildError> {
        with_hashes(cache, |hashes| {
            let real = engine
                .canonicalize()
                .map_err(BuildError::unreadable(engine))?;
            if real.is_dir() {
                return Self::in_folder(engine, real, exe, hashes);
            }
            let start = start_of(&real).map_err(BuildError::unreadable(engine))?;
            if let Some(format) = archive::Format::of(&start) {
                let digest = snapshot_file(&real, hashes)?.files[0].digest;
                let root = archive::unpacked(engine, format, &cache.join("unpacked"), digest)?;
                let root = archive::top_folder(root, exe.unwrap_or(DEFAULT_EXE));
                return Self::in_folder(engine, root, exe, hashes);
            }
            let kind = check_program(engine)?;
            // A link keeps its own name, by which some programs decide what to do.
            let path = std::path::absolute(engine).map_err(BuildError::unreadable(engine))?;
            Self::lone(&path, kind, hashes)
        })
    }

    /// The running `framelab` program, as an engine.
    pub fn builtin(cache: &Path) -> Result<Self, BuildError> {
        let path = std::env::current_exe().map_err(BuildError::unreadable("builtin".as_ref()))?;
        with_hashes(cache, |hashes| {
            Self::lone(&path, BuildKind::Builtin, hashes)
        })
    }

    fn lone(path: &Path, kind: BuildKind, hashes: &mut HashCache) -> Result<Self, BuildError> {
        let tree = snapshot_file(path, hashes)?;
        let folder = path.parent().unwrap_or(path);
        Ok(Self {
            build: Build {
                digest: tree.digest(),
                exe: tree.files[0].path.clone(),
                kind,
            },
            root: folder
                .canonicalize()
                .map_err(BuildError::unreadable(path))?,
            tree,
        })
    }

    fn in_folder(
        engine: &Path,
        root: PathBuf,
        exe: Option<&str>,
        hashes: &mut HashCache,
    ) -> Result<Self, BuildError> {
        let page = (exe.is_none() && !root.join(DEFAULT_EXE).exists())
            .then(|| web_entry(&root))
            .flatten();
        let exe = exe.or(page.as_deref()).unwrap_or(DEFAULT_EXE);
        let inside = plain_path(exe.as_ref()).ok_or_else(|| BuildError::ExeOutside(exe.into()))?;
        let program = root.join(&inside);
        if !program.is_file() {
            return Err(BuildError::NoProgram {
                engine: engine.to_owned(),
                exe: exe.to_owned(),
            });
        }
        if !is_of_web(exe)
            || access(&program, Access::EXEC_OK).is_ok()
                && start_of(&program).is_ok_and(|it| it.starts_with(b"#!"))
        {
            check_program(&program)?;
        }
        let tree = snapshot(&root, hashes)?;
        let (digest, exe) = (tree.digest(), Tree::encode_path(&inside));
        let build = Build {
            digest,
            exe,
            kind: BuildKind::Folder,
        };
        Ok(Self { build, tree, root })
    }
}

fn is_of_web(name: &str) -> bool {
    WEB_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// The file that stands for the program in a build of static files.
fn web_entry(root: &Path) -> Option<String> {
    let entries = walkdir::WalkDir::new(root)
        .max_depth(3)
        .into_iter()
        .flatten();
    let files = entries.filter(|it| it.file_type().is_file());
    let names =
        files.filter_map(|it| Some(it.path().strip_prefix(root).ok()?.to_str()?.to_owned()));
    // A name with a hash in it is often longer, and changes with every build.
    names
        .filter(|it| is_of_web(it))
        .min_by_key(|it| (it != "index.html", it.len(), it.clone()))
}

fn with_hashes<T>(
    cache: &Path,
    find: impl FnOnce(&mut HashCache) -> Result<T, BuildError>,
) -> Result<T, BuildError> {
    let mut hashes = HashCache::open(cache);
    let found = find(&mut hashes)?;
    if let Err(error) = hashes.save() {
        tracing::debug!("the build's digests were not cached: {error}");
    }
    Ok(found)
}

/// A relative path without its `.` parts, unless it could lead out of a folder.
fn plain_path(path: &Path) -> Option<PathBuf> {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    parts
        .map(|part| matches!(part, Component::Normal(_)).then_some(part))
        .collect()
}

/// Enough of a file to tell what it is.
fn start_of(path: &Path) -> io::Result<Vec<u8>> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    let mut start = Vec::new();
    File::open(path)?.take(512).read_to_end(&mut start)?;
    Ok(start)
}

/// Refuses now what the system would refuse for every case.
fn check_program(path: &Path) -> Result<BuildKind, BuildError> {
    let refuse = |reason: String| {
        Err(BuildError::NotExecutable {
            path: path.to_owned(),
            reason,
        })
    };
    let start = start_of(path).map_err(BuildError::unreadable(path))?;
    let script = start.strip_prefix(b"#!");
    if script.is_none() && !start.starts_with(b"\x7fELF") {
        let kinds = "a Linux program, a script that starts with #!, or a tar, tar.gz, tar.xz, tar.zst or zip archive";
        return refuse(format!("it is not {kinds}"));
    }
    if access(path, Access::EXEC_OK).is_err() {
        return refuse("permit it with chmod +x".into());
    }
    let Some(script) = script else {
        return Ok(BuildKind::Program);
    };
    let line = script
        .split(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default();
    if line.ends_with(b"\r") {
        return refuse("its #! line ends in CRLF; save it with LF line ends".into());
    }
    let first_word = line.trim_ascii().split(u8::is_ascii_whitespace).next();
    let interpreter = Path::new(std::ffi::OsStr::from_bytes(first_word.unwrap_or_default()));
    if !interpreter.is_file() {
        return refuse(format!(
            "its interpreter {interpreter:?} is not on this machine"
        ));
    }
    Ok(BuildKind::Script)
}
