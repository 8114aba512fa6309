//! `--repo`, `--commit` and `--branch`: where a build stands in the engine's history.

use std::path::PathBuf;

use framelab_flows::RevisionQuery;
use globset::Glob;

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "The commit")]
pub struct RevisionArgs {
    /// The engine's git repository, in which baselines are found by ancestry
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// The commit that the engine was built from [default: the repository's HEAD]
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    commit: Option<String>,
    /// The commit's branch, or a tag or pull request, by any of git's names for it
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    branch: Option<String>,
    /// The branch that a pull request is to be merged into [default: the one that CI names]
    #[arg(long, value_name = "BRANCH")]
    base: Option<String>,
    /// The branch whose runs are baselines [default: origin's HEAD, main or master]
    #[arg(long, value_name = "BRANCH")]
    main_branch: Option<String>,
    /// Long-lived branches with baselines of their own, as a glob; may be repeated, and '' means none [default: release/1.0, branch-2-9, stable, 1.x and the like]
    #[arg(long, value_name = "PATTERN")]
    release_branch: Vec<Glob>,
    /// The repository's web address, for links to commits [default: that of origin]
    #[arg(long, value_name = "URL")]
    repo_url: Option<String>,
}

impl From<RevisionArgs> for RevisionQuery {
    fn from(args: RevisionArgs) -> Self {
        let mut query = Self::default();
        query.repo = args.repo;
        query.commit = args.commit;
        query.branch = args.branch;
        query.base = args.base;
        query.main_branch = args.main_branch;
        query.release_branches = args.release_branch;
        query.repo_url = args.repo_url;
        query
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    #[test]
    fn a_release_branch_must_be_a_pattern() {
        let parsed = crate::Cli::try_parse_from(["framelab", "run", "--release-branch=["]);
        let error = parsed.unwrap_err().to_string();
        assert!(error.contains("--release-branch"), "{error}");
    }
}
