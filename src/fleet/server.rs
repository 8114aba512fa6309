//! `--server`, and the token that goes with it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use framelab_report::count;
use framelab_report::notice::byte_size;
use framelab_worker::remote::push::Pushed;
use framelab_worker::remote::{Client, RemoteLab};

use crate::exit::Failure;

pub const TOKEN_VARIABLE: &str = "FRAMELAB_TOKEN";
const MAX_SECRET_LENGTH: u64 = 4096;

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "The server")]
pub struct ServerArgs {
    /// The address of `framelab serve`
    #[arg(long, value_name = "URL", env = "FRAMELAB_SERVER")]
    pub server: String,
    #[command(flatten)]
    access: Access,
}

impl ServerArgs {
    pub fn token_file(&self) -> Option<&Path> {
        self.access.token_file()
    }

    pub fn connect(&self) -> Result<RemoteLab, Failure> {
        self.access.connect(&self.server)
    }
}

/// A token is never an argument, since every user of a machine can read those.
#[derive(Debug, Clone, clap::Args)]
pub struct Access {
    /// A file that holds the token, or - for standard input [default: $FRAMELAB_TOKEN]
    #[arg(long, value_name = "FILE", requires = "server")]
    token_file: Option<PathBuf>,
    /// For how many seconds a call on the server that fails is tried again
    #[arg(
        long,
        value_name = "SECONDS",
        env = "FRAMELAB_PATIENCE",
        default_value_t = 120
    )]
    patience: u32,
}

impl Access {
    pub fn token_file(&self) -> Option<&Path> {
        self.token_file.as_deref()
    }

    pub fn connect(&self, server: &str) -> Result<RemoteLab, Failure> {
        if let Err(error) = framelab_flows::fleet::hide_from_engines() {
            tracing::warn!("cannot keep other processes from reading the token: {error}");
        }
        let token = secret(self.token_file.as_deref(), TOKEN_VARIABLE)?.ok_or_else(|| {
            Failure::usage(format!(
                "the server needs a token: set {TOKEN_VARIABLE} or give --token-file; \
                 `framelab token create` makes one"
            ))
        })?;
        let patience = Duration::from_secs(self.patience.into());
        let client = Client::new(server, Some(&token), patience);
        Ok(RemoteLab::new(client.map_err(framelab_flows::Error::from)?))
    }
}

/// A secret from a file, from standard input, or else from the environment.
pub fn secret(file: Option<&Path>, variable: &str) -> Result<Option<String>, Failure> {
    let Some(file) = file else {
        let value = std::env::var(variable).unwrap_or_default();
        return Ok(Some(value.trim().to_owned()).filter(|it| !it.is_empty()));
    };
    let mut text = String::new();
    let mut read = |from: &mut dyn Read| from.take(MAX_SECRET_LENGTH).read_to_string(&mut text);
    let done = match file.to_str() {
        Some("-") => read(&mut std::io::stdin()),
        _ => std::fs::File::open(file).and_then(|mut file| read(&mut file)),
    };
    done.map_err(|error| Failure::input(error).context(format!("cannot read {file:?}")))?;
    match text.trim_start_matches('\u{feff}').trim() {
        "" => Err(Failure::usage(format!("{file:?} is empty"))),
        secret => Ok(Some(secret.to_owned())),
    }
}

/// The user's cache, for commands that have no lab on this machine.
pub fn users_cache() -> PathBuf {
    framelab_flows::default_cache(Path::new(".framelab"))
}

/// What a push did, for people.
pub fn describe(pushed: Pushed) -> String {
    let (files, bytes) = (count(pushed.files, "file"), byte_size(pushed.sent_bytes));
    format!("sent {} of {files}, {bytes}", pushed.sent_files)
}
