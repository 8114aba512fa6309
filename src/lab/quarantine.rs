//! `framelab quarantine`: set a case aside for a time.

use framelab_flows::results::choose_one;
use framelab_history::Lab;
use framelab_model::{CaseKey, Quarantine, Time};
use framelab_report::{printable, quarantines_text};
use jiff::civil::Date;
use jiff::tz::Offset;

use super::location::LabDir;
use crate::exit::{Exit, Failure, Finish};
use crate::output;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Let a case make no news in the runs from now until a date, unless it starts to crash or hang
    Add {
        #[command(flatten)]
        case: Which,
        /// The last day, in UTC, such as 2031-03-01
        #[arg(long, value_name = "DATE", value_parser = end_of_day)]
        until: Time,
        /// Why; every report shows it
        #[arg(long, value_name = "TEXT")]
        reason: String,
        /// Who decided it
        #[arg(long, value_name = "NAME", env = "USER", default_value = "someone")]
        by: String,
    },
    /// End a case's quarantine
    Remove(Which),
    /// List the cases that are in quarantine
    List {
        /// Print them as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        lab: LabDir,
    },
}

#[derive(Debug, clap::Args)]
pub struct Which {
    /// The case, by stored or decoded name
    case: String,
    /// Its target, where several have such a case
    #[arg(long)]
    target: Option<String>,
    /// A run that has the case
    #[arg(long, default_value = "latest")]
    run: String,
    #[command(flatten)]
    lab: LabDir,
}

fn end_of_day(text: &str) -> Result<Time, jiff::Error> {
    let end = text.parse::<Date>()?.at(23, 59, 59, 0);
    Ok(Time(Offset::UTC.to_timestamp(end)?.as_second()))
}

impl Which {
    fn find(&self) -> Result<(Lab, CaseKey), Failure> {
        let lab = self.lab.open()?;
        let report = lab.report(lab.find_run(&self.run)?)?;
        let key = choose_one(&report, self.target.as_ref(), &self.case)?.key();
        Ok((lab, key))
    }
}

impl Command {
    pub fn run(self) -> Finish {
        match self {
            Self::Add {
                case,
                until,
                reason,
                by,
            } => {
                let (lab, key) = case.find()?;
                let quarantine = Quarantine::new(key, reason, until, by);
                lab.quarantines().add(&quarantine)?;
                output::text(&quarantines_text(&[quarantine]))?;
            }
            Self::Remove(case) => {
                let (lab, key) = case.find()?;
                lab.quarantines().remove(&key)?;
                output::line(format!(
                    "{} is judged again from the next run.",
                    printable(&key.to_string())
                ))?;
            }
            Self::List { json, lab } => {
                output::result(json, &lab.open()?.quarantines().list()?, |it| {
                    quarantines_text(it)
                })?
            }
        }
        Ok(Exit::Quiet)
    }
}
