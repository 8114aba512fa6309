//! The files that an engine left, and their order.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use walkdir::WalkDir;

/// A file that should be a frame.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Found {
    pub name: String,
    pub path: PathBuf,
    /// The line of the log, from 1, that names the file.
    pub line: Option<u32>,
}

/// A pattern of files under `{out}`, in which `*` stays within a folder.
#[derive(Debug, Clone)]
pub(crate) struct Pattern(GlobMatcher);

impl Pattern {
    pub fn new(pattern: &str) -> Result<Self, globset::Error> {
        let pattern = pattern
            .trim_start_matches("{out}/")
            .trim_start_matches("./");
        let glob = GlobBuilder::new(pattern).literal_separator(true).build()?;
        Ok(Self(glob.compile_matcher()))
    }

    /// The matching files with their paths from `folder`, in natural order.
    pub fn files(&self, folder: &Path) -> Vec<(String, PathBuf)> {
        let mut files = files_under(folder);
        files.retain(|(name, _)| self.0.is_match(name));
        files
    }

    pub fn as_str(&self) -> &str {
        self.0.glob().glob()
    }
}

/// All that is not a folder under one, by its path from there, with `2` before `10`. No link is
/// followed: an engine could point one at anything that the lab may read.
pub(crate) fn files_under(folder: &Path) -> Vec<(String, PathBuf)> {
    let walk = WalkDir::new(folder).min_depth(1).follow_root_links(false);
    let entries = walk
        .into_iter()
        .flatten()
        .filter(|entry| !entry.file_type().is_dir());
    let mut files: Vec<_> = entries
        .filter_map(|entry| {
            let inside = entry.path().strip_prefix(folder).ok()?;
            let name = inside
                .to_str()
                .map_or_else(|| framelab_model::Tree::encode_path(inside), String::from);
            Some((name, entry.into_path()))
        })
        .collect();
    files.sort_by_cached_key(|(name, _)| (natural_order(name), name.clone()));
    files
}

/// Text in which each run of digits has one width, so that it sorts by value.
fn natural_order(name: &str) -> Vec<u8> {
    let mut key = Vec::new();
    for run in name
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
    {
        if run[0].is_ascii_digit() {
            key.resize(key.len() + 20_usize.saturating_sub(run.len()), b'0');
        }
        key.extend(run);
    }
    key
}

pub(crate) fn is_number(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit())
}

/// The last line of a masked log that names each path under `{out}`, at the line's end.
pub(super) fn mentions(log: &str) -> HashMap<&str, u32> {
    let lines = log.lines().zip(1..);
    lines
        .filter_map(|(line, number)| Some((line.rsplit_once("<out>/")?.1, number)))
        .collect()
}

/// The last part of a path, without its extension.
pub(super) fn stem(path: &str) -> &str {
    Path::new(path)
        .file_stem()
        .and_then(|stem| stem.to_str())
        .unwrap_or(path)
}
