//! Naming a stored result, in a lab here or on a server.

use std::path::PathBuf;

use framelab_flows::Context;
use framelab_flows::repro::{Address, StoredCase};

use crate::exit::Failure;
use crate::fleet::{TOKEN_VARIABLE, secret};
use crate::lab::location::LabDir;
use crate::lab::machine::{MachineArgs, SandboxMode};
use crate::observer::Cases;

#[derive(Debug, clap::Args)]
pub struct CaseArgs {
    /// A run's number, label or commit; or the address of a case's page in a dashboard
    #[arg(value_name = "RUN|URL")]
    run: String,
    /// The case, by stored or decoded name; not with an address
    case: Option<String>,
    /// Its target, where several have such a case
    #[arg(long, requires = "case")]
    target: Option<String>,
    /// A target file that says where the game is, for data that the lab does not hold
    #[arg(long, value_name = "FILE")]
    pub targets: Option<PathBuf>,
    /// A file that holds a reviewer's token for the server [default: $FRAMELAB_TOKEN]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
}

impl CaseArgs {
    /// A server's build runs in the strict sandbox, unless the user says otherwise.
    pub fn context(&self, machine: &MachineArgs, lab: &LabDir) -> Result<Context, Failure> {
        let mut machine = machine.clone();
        machine.sandbox = machine
            .sandbox
            .or(Address::parse(&self.run).map(|_| SandboxMode::Strict));
        machine.context(
            lab.cache(),
            (&lab.dir, self.token_file.as_deref()),
            Cases::Hidden,
        )
    }

    pub async fn find(&self, lab: &LabDir) -> Result<StoredCase, Failure> {
        match (Address::parse(&self.run).transpose()?, &self.case) {
            (Some(address), None) => {
                let token = secret(self.token_file.as_deref(), TOKEN_VARIABLE)?;
                Ok(StoredCase::on_server(address, token.as_deref()).await?)
            }
            (None, Some(case)) => {
                let lab = lab.open()?;
                let run = lab.find_run(&self.run)?;
                Ok(StoredCase::in_lab(lab, run, self.target.as_ref(), case)?)
            }
            _ => Err(Failure::usage(
                "give a run and a case, or the address of a case's page alone",
            )),
        }
    }
}
