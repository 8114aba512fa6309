//! `framelab completions`: a script for a shell.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::exit::{Exit, Finish};
use crate::{Cli, output};

#[derive(Debug, clap::Args)]
pub struct Args {
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Finish {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "framelab", &mut script);
        output::text(&String::from_utf8_lossy(&script))?;
        Ok(Exit::Quiet)
    }
}
