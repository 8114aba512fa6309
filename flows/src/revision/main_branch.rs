//! Which branch is the main one, where `--main-branch` does not say.

use super::refs::Refs;
use crate::git::Git;

pub(super) const USUAL_MAIN_BRANCHES: [&str; 2] = ["main", "master"];
/// Names that no topic branch has, so that they are believed even of a working copy's `HEAD`.
const OTHER_MAIN_BRANCHES: [&str; 7] = [
    "default",
    "dev",
    "devel",
    "develop",
    "development",
    "mainline",
    "trunk",
];

/// The main branch, which the clone need not hold. A doubtful choice adds a warning.
pub(super) fn guess(git: &Git, refs: &Refs, warnings: &mut Vec<String>) -> Option<String> {
    let head = DefaultHead::find(git, refs);
    let source = head.as_ref().and_then(|head| head.working_copy.as_ref());
    let usual = USUAL_MAIN_BRANCHES.into_iter().find(|name| {
        !refs.tips(name).is_empty()
            || source.is_some_and(|it| it.commit(&format!("refs/heads/{name}")).is_some())
    });
    let (Some(head), Some(usual)) = (&head, usual) else {
        return head.map(|head| head.branch).or(usual.map(str::to_owned));
    };
    let default = head.branch.as_str();
    if default == usual {
        return Some(usual.to_owned());
    }
    let is_believed = if USUAL_MAIN_BRANCHES.contains(&default) {
        // A clone's record of the default branch outlives a renaming of master to main.
        let (tips, usual_tips) = (refs.tips(default), refs.tips(usual));
        !tips.iter().all(|tip| git.holds(&usual_tips, tip))
    } else {
        source.is_none() || OTHER_MAIN_BRANCHES.contains(&default)
    };
    let (chosen, other) = if is_believed {
        (default, usual)
    } else {
        (usual, default)
    };
    warnings.push(format!(
        "{chosen} is taken as the main branch, and not {other} ({} is {default}): settle it with --main-branch",
        head.name
    ));
    Some(chosen.to_owned())
}

/// The `HEAD` that names a repository's default branch.
struct DefaultHead {
    name: String,
    branch: String,
    /// The clone's source, if that is a working copy, whose `HEAD` is only what it had checked out.
    working_copy: Option<Git>,
}

impl DefaultHead {
    fn find(git: &Git, refs: &Refs) -> Option<Self> {
        let source = |remote: &str| {
            let url = git.ask(&["remote", "get-url", "--", remote]).ok()?;
            let path = git.dir().join(url.strip_prefix("file://").unwrap_or(&url));
            let path = Some(path).filter(|path| path.is_dir())?;
            Git::open(&path).ok().filter(|source| !source.is_bare())
        };
        let of_remote = refs.own_remotes().iter().find_map(|remote| {
            Some(Self {
                name: format!("{remote}/HEAD"),
                branch: refs.head_of(remote)?.to_owned(),
                working_copy: source(remote),
            })
        });
        of_remote.or_else(|| {
            let branch = git.current_branch().filter(|_| git.is_bare())?;
            (!refs.tips(&branch).is_empty()).then(|| Self {
                name: "HEAD".to_owned(),
                branch,
                working_copy: refs.own_remotes().first().and_then(|it| source(it)),
            })
        })
    }
}
