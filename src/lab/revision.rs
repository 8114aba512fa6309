//! `--repo`, `--commit` and `--branch`: where a build stands in the engine's history.

use std::path::PathBuf;

use framelab_model::Revision;

use super::git::Git;
use crate::exit::Failure;

/// Baselines are looked for this many commits back.
const MOST_ANCESTORS: &str = "--max-count=20000";
const USUAL_MAIN_BRANCHES: [&str; 2] = ["main", "master"];

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "The commit")]
pub struct RevisionArgs {
    /// The engine's git repository, in which baselines are found by ancestry
    #[arg(long, value_name = "DIR")]
    pub repo: Option<PathBuf>,
    /// The commit that the engine was built from [default: the repository's HEAD]
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub commit: Option<String>,
    /// The commit's branch; any but the main branch is compared with its merge base
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub branch: Option<String>,
    /// The branch whose runs are baselines [default: main, master or origin's HEAD]
    #[arg(long, value_name = "BRANCH")]
    pub main_branch: Option<String>,
    /// The repository's web address, for links to commits [default: that of origin]
    #[arg(long, value_name = "URL")]
    pub repo_url: Option<String>,
}

impl RevisionArgs {
    pub fn resolve(&self) -> Result<Revision, Failure> {
        let branch = self
            .branch
            .as_deref()
            .map(|name| name.strip_prefix("refs/heads/").unwrap_or(name).to_owned());
        let Some(repo) = &self.repo else {
            let is_main = |name: &String| self.main_names().contains(&name.as_str());
            return Ok(Revision {
                commit: self.commit.clone(),
                off_main: branch.as_ref().is_some_and(|name| !is_main(name)),
                branch,
                repo_url: self.repo_url.clone(),
                ..Revision::default()
            });
        };
        self.in_repository(&Git::open(repo)?, branch)
    }

    fn main_names(&self) -> Vec<&str> {
        self.main_branch
            .as_deref()
            .map_or(USUAL_MAIN_BRANCHES.into(), |name| vec![name])
    }

    fn in_repository(&self, git: &Git, branch: Option<String>) -> Result<Revision, Failure> {
        let name = self.commit.as_deref().unwrap_or("HEAD");
        let commit = git.commit(name).ok_or_else(|| {
            Failure::usage(format!(
                "{} has no commit {name:?}: fetch it, or mend --commit",
                git.dir().display()
            ))
        })?;
        let is_checkout = self.commit.is_none();
        let branch = branch.or_else(|| {
            git.ask(&["symbolic-ref", "--quiet", "--short", "HEAD"])
                .ok()
                .filter(|_| is_checkout)
        });
        let main = self.find_main(git);
        let is_named_main = |name: &str| {
            main.as_ref()
                .map_or(self.main_names().contains(&name), |main| main.name == name)
        };

        let (off_main, bases) = match (&branch, &main) {
            (Some(name), _) if is_named_main(name) => (false, vec![commit.clone()]),
            (_, Some(main)) => {
                let bases = merge_bases(git, &commit, main)?;
                (branch.is_some() || !bases.contains(&commit), bases)
            }
            (_, None) => {
                return Err(Failure::usage(format!(
                    "{} has no branch {}, so there is no merge base to compare with: fetch it, or name it with --main-branch",
                    git.dir().display(),
                    self.main_names().join(" or ")
                )));
            }
        };
        let mut args = vec!["rev-list", "--date-order", MOST_ANCESTORS];
        args.extend(bases.iter().map(String::as_str));
        args.push("--");
        let ancestors = git
            .ask(&args)?
            .lines()
            .map(str::to_owned)
            .collect::<Vec<_>>();
        if git.ask(&["rev-parse", "--is-shallow-repository"])? == "true" {
            tracing::warn!(
                "{} is a shallow clone: no baseline is found beyond the {} commits that it has",
                git.dir().display(),
                ancestors.len()
            );
        }
        let repo_url = self
            .repo_url
            .clone()
            .or_else(|| web_address(&git.ask(&["remote", "get-url", "origin"]).ok()?));

        // Uncommitted work is a commit to come: it has no id, and HEAD is its parent.
        let status = ["status", "--porcelain", "--untracked-files=no"];
        if is_checkout && git.ask(&status).is_ok_and(|changes| !changes.is_empty()) {
            let subject = Some(format!(
                "Uncommitted work on {}",
                &commit[..commit.len().min(10)]
            ));
            return Ok(Revision {
                commit: None,
                subject,
                branch,
                off_main: true,
                ancestors: Some(ancestors),
                repo_url,
                ..Revision::default()
            });
        }
        let subject = git.ask(&[
            "log",
            "-1",
            "--no-show-signature",
            "--format=%s",
            &commit,
            "--",
        ])?;
        Ok(Revision {
            subject: Some(subject.chars().take(200).collect()),
            ancestors: Some(
                ancestors
                    .into_iter()
                    .filter(|ancestor| *ancestor != commit)
                    .collect(),
            ),
            commit: Some(commit),
            branch,
            off_main,
            repo_url,
            ..Revision::default()
        })
    }

    fn find_main(&self, git: &Git) -> Option<Main> {
        let of_origin = git
            .ask(&[
                "symbolic-ref",
                "--quiet",
                "--short",
                "refs/remotes/origin/HEAD",
            ])
            .ok();
        let of_origin = of_origin
            .as_deref()
            .and_then(|name| name.strip_prefix("origin/"))
            .filter(|_| self.main_branch.is_none());
        // A clone's origin/HEAD is whatever its source had checked out, so the usual names go first.
        self.main_names()
            .into_iter()
            .chain(of_origin)
            .find_map(|name| {
                let tips = ["refs/heads/", "refs/remotes/origin/", "refs/remotes/"]
                    .map(|place| git.commit(&format!("{place}{name}")));
                let tips: Vec<String> = tips.into_iter().flatten().collect();
                (!tips.is_empty()).then(|| Main {
                    name: name.to_owned(),
                    tips,
                })
            })
    }
}

/// The main branch. Either of the local and the remote one may be behind the other.
struct Main {
    name: String,
    tips: Vec<String>,
}

fn merge_bases(git: &Git, commit: &str, main: &Main) -> Result<Vec<String>, Failure> {
    let mut args = vec!["merge-base", "--all", commit];
    args.extend(main.tips.iter().map(String::as_str));
    match git.ask(&args) {
        Ok(bases) => Ok(bases.lines().map(str::to_owned).collect()),
        Err(_) => Err(Failure::usage(format!(
            "{commit} has no history in common with {}: if the clone is shallow, fetch all of it",
            main.name
        ))),
    }
}

/// The web address that goes with a remote's, without any user or password in it.
fn web_address(remote: &str) -> Option<String> {
    let (scheme, rest) = match remote.split_once("://") {
        Some((scheme @ ("http" | "https"), rest)) => (scheme, rest.to_owned()),
        None if remote.contains('@') && remote.contains(':') => {
            ("https", remote.replacen(':', "/", 1))
        }
        _ => return None,
    };
    let (authority, path) = rest.split_once('/')?;
    let host = authority.rsplit('@').next()?;
    Some(format!(
        "{scheme}://{host}/{}",
        path.trim_end_matches('/').trim_end_matches(".git")
    ))
}

#[cfg(test)]
mod tests {
    use super::web_address;

    #[test]
    fn a_remote_gives_a_web_address_without_secrets() {
        for (remote, address) in [
            (
                "https://bot:s3cret@example.org/team/engine.git",
                Some("https://example.org/team/engine"),
            ),
            (
                "git@example.org:team/engine.git",
                Some("https://example.org/team/engine"),
            ),
            ("/srv/engine.git", None),
            ("file:///srv/engine.git", None),
        ] {
            assert_eq!(web_address(remote).as_deref(), address);
        }
    }
}
