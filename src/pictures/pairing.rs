//! Which picture of one folder goes with which of the other.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::file::FileError;

/// A picture's files. One side may be without.
#[derive(Debug)]
pub struct Pair {
    /// Its path inside the folders: the new one's, where they differ.
    pub name: PathBuf,
    pub old: Option<PathBuf>,
    pub new: Option<PathBuf>,
}

/// Pairs by path, and then a lone `a.bmp` with a lone `a.png`. What cannot be listed is
/// added to `errors`.
pub fn folders(old: &Path, new: &Path, errors: &mut Vec<FileError>) -> Vec<Pair> {
    let (in_old, in_new) = (pictures(old, errors), pictures(new, errors));
    let mut only_old: HashMap<PathBuf, Vec<&PathBuf>> = HashMap::new();
    for name in in_old.difference(&in_new) {
        only_old
            .entry(name.with_extension(""))
            .or_default()
            .push(name);
    }
    let mut pairs = Vec::new();
    for name in &in_new {
        let partner = in_old
            .get(name)
            .or_else(|| only_old.get_mut(&name.with_extension(""))?.pop());
        pairs.push(Pair {
            name: name.clone(),
            old: partner.map(|name| old.join(name)),
            new: Some(new.join(name)),
        });
    }
    pairs.extend(only_old.into_values().flatten().map(|name| Pair {
        name: name.clone(),
        old: Some(old.join(name)),
        new: None,
    }));
    pairs.sort_by_cached_key(|pair| (counting_order(&pair.name), pair.name.clone()));
    pairs
}

fn pictures(folder: &Path, errors: &mut Vec<FileError>) -> BTreeSet<PathBuf> {
    let mut names = BTreeSet::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        match entry {
            Ok(entry) if entry.file_type().is_dir() || !is_picture(entry.path()) => {}
            Ok(entry) if !entry.file_type().is_file() => {
                errors.push(FileError::new(entry.path(), "it is not a plain file"))
            }
            Ok(entry) => names.extend(entry.path().strip_prefix(folder).map(Path::to_owned)),
            Err(error) => errors.push(error.into()),
        }
    }
    names
}

fn is_picture(path: &Path) -> bool {
    // macOS leaves a `._NAME` beside each file that it copies to another file system.
    let is_sidecar = path
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"));
    let is_named_so = path
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("png") || end.eq_ignore_ascii_case("bmp"));
    is_named_so && !is_sidecar
}

/// A key that puts `2.png` before `10.png`.
fn counting_order(name: &Path) -> Vec<u8> {
    let mut key = Vec::new();
    for run in name
        .as_os_str()
        .as_encoded_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
    {
        if run[0].is_ascii_digit() {
            key.resize(key.len() + 20_usize.saturating_sub(run.len()), b'0');
        }
        key.extend(run);
    }
    key
}
