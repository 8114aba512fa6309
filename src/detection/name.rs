//! `framelab name encode` and `framelab name decode`

use std::io::IsTerminal;

use framelab_detection::name;
use framelab_report::printable;

use crate::exit::{Exit, Failure, Finish};
use crate::output;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Spell file names as ScummVM stores them. A slash is part of the name, as in "File I/O"
    Encode {
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
        /// Take slashes as separators, and encode each component
        #[arg(long)]
        path: bool,
    },
    /// Spell names or paths for people, however often they were encoded
    Decode {
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
        /// Decode only once, as ScummVM does when it matches names
        #[arg(long)]
        once: bool,
    },
}

impl Command {
    pub fn run(self) -> Finish {
        let (names, convert): (_, fn(&str) -> String) = match self {
            Self::Encode { names, path } => {
                if names.iter().any(|it| it.chars().count() > name::MAX_CHARS) {
                    let most = name::MAX_CHARS;
                    return Err(Failure::usage(format!(
                        "a name has at most {most} characters"
                    )));
                }
                (
                    names,
                    if path {
                        name::encode_path
                    } else {
                        name::encode
                    },
                )
            }
            Self::Decode { names, once: true } => (names, name::decode_path),
            Self::Decode { names, once: false } => (names, name::display),
        };
        for name in names.iter().map(|name| convert(name)) {
            // A program gets the exact name; a terminal must not obey it.
            match std::io::stdout().is_terminal() {
                true => output::line(printable(&name))?,
                false => output::line(name)?,
            }
        }
        Ok(Exit::Quiet)
    }
}
