//! Cases that come with the build, as the Lingo tests of ScummVM's source tree do.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use framelab_model::{Case, DataHome, Driver, Target, Tree, TreeEntry};

use crate::cases::{Contents, Selector};
use crate::declared::Written;

/// Marks a pattern whose matches are left out.
const EXCLUDED: char = '!';

/// Why a build gives a target no cases.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("target {target:?}: {reason}")]
pub struct NotInBuild {
    pub target: String,
    pub reason: String,
}

/// A target's `cases` and `exclude`, as [`DataHome::Build`] keeps them.
pub(crate) fn write_patterns(
    cases: &[Written<Selector>],
    exclude: &[Written<Selector>],
) -> Vec<String> {
    let text = |written: &Written<Selector>| match &written.value {
        Selector::Pattern { text, .. } if text.starts_with(EXCLUDED) => format!("\\{text}"),
        Selector::Pattern { text, .. } => text.clone(),
        name => Selector::escape(name.text()),
    };
    let excluded = exclude.iter().map(|it| format!("{EXCLUDED}{}", text(it)));
    cases.iter().map(text).chain(excluded).collect()
}

/// Fills in the cases and the data digest of a target whose data comes with the build, and gives
/// the tree of that data. Any other target is left alone, and gives none.
///
/// Where the build lacks the folder, the target has no digest and its patterns stand in for its
/// cases: they become `data_missing`, so the run cannot be green. It gives none then too.
pub fn fill_from_build(target: &mut Target, build: &Tree) -> Result<Option<Tree>, NotInBuild> {
    let DataHome::Build { folder, patterns } = &target.data.home else {
        return Ok(None);
    };
    let refuse = |reason| NotInBuild {
        target: target.id.clone(),
        reason,
    };
    let (mut wanted, mut excluded) = (Vec::new(), Vec::new());
    for pattern in patterns {
        match pattern.strip_prefix(EXCLUDED) {
            Some(pattern) => excluded.push(Selector::parse(pattern).map_err(refuse)?),
            None => wanted.push(Selector::parse(pattern).map_err(refuse)?),
        }
    }
    let tree = subtree(build, folder);
    let found = !tree.files.is_empty();
    let paths = tree
        .files
        .iter()
        .filter_map(|file| Tree::decode_path(&file.path).ok());
    let paths: Vec<PathBuf> = paths.collect();
    let contents = Contents::of(paths.iter().map(PathBuf::as_path));
    let mut names = BTreeSet::new();
    for selector in &wanted {
        let text = selector.text();
        if !found || !matches!(selector, Selector::Pattern { .. }) {
            names.insert(contents.stored(text).unwrap_or(text));
            continue;
        }
        let matches = contents.matching(selector, matches!(target.driver, Driver::Scummvm(_)));
        if matches.is_empty() {
            return Err(refuse(format!(
                "{text:?} matches nothing in the build's folder {folder:?}"
            )));
        }
        names.extend(matches);
    }
    names.retain(|name| !excluded.iter().any(|selector| selector.matches(name)));
    if names.is_empty() {
        return Err(refuse("`exclude` leaves it no case".to_owned()));
    }
    target.cases = names.into_iter().map(Case::named).collect();
    target.data.digest = found.then(|| tree.digest());
    Ok(found.then_some(tree))
}

fn subtree(tree: &Tree, folder: &str) -> Tree {
    let prefix = Tree::encode_path(Path::new(folder)) + "/";
    let inside = |path: &String| path.strip_prefix(&prefix).map(str::to_owned);
    let file = |entry: &TreeEntry| {
        Some(TreeEntry {
            path: inside(&entry.path)?,
            ..entry.clone()
        })
    };
    Tree {
        files: tree.files.iter().filter_map(file).collect(),
        empty_folders: tree.empty_folders.iter().filter_map(inside).collect(),
    }
}
