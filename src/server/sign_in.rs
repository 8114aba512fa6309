//! The flags of `framelab serve` for signing in through GitHub.

use std::path::PathBuf;

use framelab_dashboard::{GitHubSignIn, Team};

use crate::exit::Failure;
use crate::fleet::secret;

const SECRET_VARIABLE: &str = "FRAMELAB_GITHUB_CLIENT_SECRET";

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Signing in through GitHub")]
pub struct SignInArgs {
    /// The client id of an OAuth app whose callback is PUBLIC-URL/sign-in/github/callback
    #[arg(long, value_name = "ID", requires = "github_team")]
    github_client_id: Option<String>,
    /// A file that holds its secret [default: $FRAMELAB_GITHUB_CLIENT_SECRET]
    #[arg(long, value_name = "FILE", requires = "github_client_id")]
    github_client_secret_file: Option<PathBuf>,
    /// Gives a team's members the role admin, reviewer or contributor; may be repeated
    #[arg(long, value_name = "ORG/TEAM=ROLE", requires = "github_client_id")]
    github_team: Vec<Team>,
    /// The address of a GitHub Enterprise Server
    #[arg(long, value_name = "URL", default_value = "https://github.com")]
    github_url: String,
}

impl SignInArgs {
    pub fn github(&self) -> Result<Option<GitHubSignIn>, Failure> {
        let Some(id) = &self.github_client_id else {
            return Ok(None);
        };
        let secret = secret(self.github_client_secret_file.as_deref(), SECRET_VARIABLE)?;
        let secret = secret.ok_or_else(|| {
            Failure::usage(format!(
                "--github-client-id needs {SECRET_VARIABLE} or --github-client-secret-file"
            ))
        })?;
        let app = GitHubSignIn::new(&self.github_url, id, &secret, self.github_team.clone());
        app.map(Some).map_err(Failure::input)
    }
}
