//! The name by which the lab knows a target file from one run to the next, wherever it is checked out.

use std::path::Path;

use crate::git::Git;
use crate::revision::web_address;

/// A file in a clone goes by its origin and its path there, and one beside the lab by its path
/// from there. Any other goes by its whole path.
pub(super) fn of(file: &Path, lab: Option<&Path>) -> String {
    let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    let beside_lab = || {
        let lab = std::path::absolute(lab?).ok()?;
        let inside = file.strip_prefix(lab.parent()?.canonicalize().ok()?).ok()?;
        Some(format!("./{}", inside.display()))
    };
    in_clone(&file)
        .or_else(beside_lab)
        .unwrap_or_else(|| file.display().to_string())
}

fn in_clone(file: &Path) -> Option<String> {
    let git = Git::open(file.parent()?).ok()?;
    let origin = git.ask(&["remote", "get-url", "origin"]).ok()?;
    let folder = git.ask(&["rev-parse", "--show-prefix"]).ok()?;
    let origin = web_address(&origin).or((!origin.contains('@')).then_some(origin))?;
    Some(format!("{origin}/{folder}{}", file.file_name()?.display()))
}
