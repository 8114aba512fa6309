//! Removes the last build's program from a checkout, so that a build command which fails without
//! saying so leaves nothing to be tested. Object files stay, so the next build only links again.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::git::Git;
use crate::{Error, Result};

const DEFAULT_EXE: &str = "scummvm";
/// So much of a launcher is searched for the names of programs.
const MAX_SCRIPT_BYTES: u64 = 1 << 20;

/// Removes the program or archive that `engine` and `exe` name, and every executable that it may
/// be made from or start: those of its name or its content, and those that it names as a script.
/// Files that git tracks, and those outside the checkout, stay. Gives what was removed.
pub(crate) fn remove(checkout: &Git, engine: &Path, exe: Option<&str>) -> Result<Vec<PathBuf>> {
    let top = checkout.dir();
    let exe = Path::new(exe.unwrap_or(DEFAULT_EXE));
    let engine = top.join(engine);
    let program = if engine.is_dir() {
        engine.join(exe)
    } else {
        engine
    };
    let mut names = words_of_script(&program).unwrap_or_default();
    names.extend(
        [&program, exe]
            .map(Path::file_name)
            .into_iter()
            .flatten()
            .map(OsString::from),
    );
    let length = fs::metadata(&program).map(|it| it.len()).ok();
    let is_leftover = |path: &PathBuf| {
        fs::symlink_metadata(path).is_ok_and(|file| {
            let is_named = path.file_name().is_some_and(|name| names.contains(name));
            let is_copy =
                || Some(file.len()) == length && fs::read(path).ok() == fs::read(&program).ok();
            file.is_file() && file.permissions().mode() & 0o111 != 0 && (is_named || is_copy())
        })
    };
    let untracked = checkout.ask(&["ls-files", "-z", "--others"])?;
    let untracked = untracked.split_terminator('\0').map(|name| top.join(name));
    let mut leftovers: Vec<_> = untracked.filter(is_leftover).collect();
    // An archive is not executable, and git does not list what is in a submodule.
    if let Some(real) = inside(top, &program)
        && !is_tracked(&real)
    {
        leftovers.push(real);
    }
    let mut removed = Vec::new();
    for path in leftovers {
        match fs::remove_file(&path) {
            Ok(()) => removed.push(path),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => {
                let doing = format!("cannot remove the last build's {}", path.display());
                return Err(Error::system(error).context(doing));
            }
        }
    }
    Ok(removed)
}

/// Where a path leads, if it exists and that is in a folder.
pub(crate) fn inside(folder: &Path, path: &Path) -> Option<PathBuf> {
    let (folder, real) = (folder.canonicalize().ok()?, path.canonicalize().ok()?);
    real.starts_with(folder).then_some(real)
}

fn is_tracked(file: &Path) -> bool {
    let git = file.parent().and_then(|folder| Git::open(folder).ok());
    let pathspec = format!(":(literal){}", file.display());
    git.is_some_and(|git| {
        git.ask(&["ls-files", "--error-unmatch", "--", &pathspec])
            .is_ok()
    })
}

fn words_of_script(path: &Path) -> Option<HashSet<OsString>> {
    let mut start = Vec::new();
    let file = fs::File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    file.take(MAX_SCRIPT_BYTES).read_to_end(&mut start).ok()?;
    let text = String::from_utf8_lossy(start.strip_prefix(b"#!")?);
    let words = text.split(|c: char| !c.is_alphanumeric() && !"._+-".contains(c));
    Some(words.map(OsString::from).collect())
}
