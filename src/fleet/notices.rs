//! The flags of `framelab serve` that say whom to tell of the fleet's runs.

use std::path::PathBuf;

use framelab_dashboard::fleet::{Channel, ChannelError};

use super::server::secret;
use crate::exit::Failure;

const WEBHOOK_VARIABLE: &str = "FRAMELAB_DISCORD_WEBHOOK";
const TOKEN_VARIABLE: &str = "FRAMELAB_GITHUB_TOKEN";

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Notices")]
pub struct NoticeArgs {
    /// A file that holds a Discord webhook's address, to be told of news [default: $FRAMELAB_DISCORD_WEBHOOK]
    #[arg(long, value_name = "FILE")]
    discord_webhook_file: Option<PathBuf>,
    /// Post commit statuses and pull request comments to this repository: <https://api.github.com/repos/OWNER/NAME>
    #[arg(long, value_name = "URL")]
    github_repo: Option<String>,
    /// A file that holds a GitHub token which may write them [default: $FRAMELAB_GITHUB_TOKEN]
    #[arg(long, value_name = "FILE", requires = "github_repo")]
    github_token_file: Option<PathBuf>,
    /// Post statuses only
    #[arg(long, requires = "github_repo")]
    no_github_comments: bool,
}

impl NoticeArgs {
    /// The channels that were asked for; by default, none.
    pub fn channels(&self) -> Result<Vec<Channel>, Failure> {
        let mut channels = Vec::new();
        if let Some(webhook) = secret(self.discord_webhook_file.as_deref(), WEBHOOK_VARIABLE)? {
            channels.push(Channel::discord(&webhook));
        }
        if let Some(repository) = &self.github_repo {
            if !repository.contains("/repos/") {
                return Err(Failure::usage(
                    "--github-repo takes the repository's address in GitHub's API, such as \
                     https://api.github.com/repos/OWNER/NAME",
                ));
            }
            let token = secret(self.github_token_file.as_deref(), TOKEN_VARIABLE)?;
            let token = token.ok_or_else(|| {
                Failure::usage(format!(
                    "--github-repo needs {TOKEN_VARIABLE} or --github-token-file"
                ))
            })?;
            channels.push(Channel::github(repository, &token));
            if !self.no_github_comments {
                channels.push(Channel::github_comments(repository, &token));
            }
        }
        let channels: Result<_, ChannelError> = channels.into_iter().collect();
        channels.map_err(Failure::input)
    }
}
