//! `framelab token`

use framelab_history::tokens::{Role, Token};
use serde_json::json;

use crate::exit::{Exit, Failure, Finish};
use crate::lab::location::LabDir;
use crate::output;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Make a token and print its secret, which the lab does not keep
    Create {
        /// Whose it is; reviews are recorded under this name
        name: String,
        /// reviewer, contributor, ci, builder, worker or admin
        #[arg(long)]
        role: Role,
        #[command(flatten)]
        lab: LabDir,
        /// Print the name, role and token as JSON
        #[arg(long)]
        json: bool,
    },
    /// List the tokens, without their secrets
    List {
        #[command(flatten)]
        lab: LabDir,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Revoke a token; a running server refuses it at once
    Revoke {
        name: String,
        #[command(flatten)]
        lab: LabDir,
    },
}

impl Command {
    pub fn run(self) -> Finish {
        match self {
            Self::Create {
                name,
                role,
                lab,
                json,
            } => {
                let secret = lab.create()?.access().create_token(&name, role)?;
                if json {
                    output::json(&json!({ "name": name, "role": role, "token": secret }))?;
                } else {
                    output::line(secret)?;
                }
            }
            Self::List { lab, json } => {
                let tokens = lab.open()?.access().tokens()?;
                if json {
                    output::json(&json!({ "tokens": tokens }))?;
                } else {
                    output::text(&table(&tokens))?;
                }
            }
            Self::Revoke { name, lab } => {
                if !lab.open()?.access().revoke_token(&name)? {
                    return Err(Failure::usage(format!(
                        "no token named {name:?} is in use; `framelab token list` shows them"
                    )));
                }
            }
        }
        Ok(Exit::Quiet)
    }
}

fn table(tokens: &[Token]) -> String {
    let width = tokens.iter().map(|token| token.name.chars().count());
    let width = width.fold("NAME".len(), usize::max);
    let row = |name: &str, role: &str, created: &str, revoked: &str| {
        format!("{name:width$}  {role:11}  {created:20}  {revoked}\n")
    };
    let rows = tokens.iter().map(|token| {
        let revoked = token.revoked.map_or("-".to_owned(), |at| at.to_string());
        row(
            &token.name,
            token.role.as_str(),
            &token.created.to_string(),
            &revoked,
        )
    });
    row("NAME", "ROLE", "CREATED", "REVOKED") + &rows.collect::<String>()
}
