//! `framelab demo`: two real runs of the samples, and the dashboard on what changed between them.

use std::net::TcpListener;

use framelab_flows::Context;
use framelab_flows::demo::{self, Demo};
use framelab_history::Lab;
use framelab_model::RunReport;
use framelab_report::{columns, describe};

use super::browser;
use crate::exit::{Exit, Failure, Finish};
use crate::lab::location::LabDir;
use crate::observer::{Cases, context};
use crate::runtime::block_on;
use crate::{output, server};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    lab: LabDir,
    /// Make the runs, and do not start the dashboard
    #[arg(long)]
    no_serve: bool,
    /// Do not open a browser
    #[arg(long)]
    no_browser: bool,
    /// The host and port to listen on [default: that of `serve`, or else any free port]
    #[arg(long, value_name = "ADDRESS", conflicts_with = "no_serve")]
    listen: Option<String>,
}

/// The changes are what was asked for, so they leave the exit code at 0.
pub fn run(args: Args) -> Finish {
    let lab = args.lab.create()?;
    block_on(play(&lab, &context(args.lab.cache(), Cases::Counted)))?;
    if args.no_serve {
        let lab = args.lab.dir.display();
        output::line(format!("To review them: framelab serve --lab {lab}"))?;
        return Ok(Exit::Quiet);
    }
    output::line(
        "Review them in the dashboard, whose catalogue has the samples' detection entries. Ctrl-C stops it.",
    )?;
    let address = args.listen.as_deref().unwrap_or_else(|| free_address());
    server::show(&lab, address, demo::NAME, |link| {
        if !args.no_browser {
            browser::open(link);
        }
    })
}

async fn play(lab: &Lab, context: &Context) -> Result<(), Failure> {
    let demo = Demo::new(lab, context)?;
    if let Some([before, after]) = demo.earlier()? {
        let (old, new, news) = (before.summary.run, after.summary.run, news(&after));
        return output::line(format!(
            "The lab has the demo's runs already, {old} and {new}, with any decisions on them.\n\n{news}"
        ));
    }
    let before = demo.play_by_own_rules().await?;
    output::line(format!(
        "Run {}: the built-in engine played {} sample movies, each by the rules of its own Director version.",
        before.summary.run,
        before.cases.len(),
    ))?;
    let after = demo.play_as_director_6().await?;
    output::line(format!(
        "Run {}: it played them by the rules of Director 6 (`framelab play --rules 6`).\n\n{}",
        after.summary.run,
        news(&after),
    ))
}

fn news(report: &RunReport) -> String {
    let rows = report.cases.iter().filter(|case| case.news);
    let rows = rows.map(|case| {
        [
            case.verdict.to_string(),
            case.name.clone(),
            describe::gist(case),
        ]
    });
    columns(["VERDICT", "SAMPLE", "WHAT HAPPENED"], rows)
}

fn free_address() -> &'static str {
    match TcpListener::bind(server::DEFAULT_ADDRESS) {
        Ok(_) => server::DEFAULT_ADDRESS,
        Err(_) => "127.0.0.1:0",
    }
}
