//! `framelab demo`: two real runs of the samples, and the dashboard on what changed between them.

use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};

use framelab_detection::propose::Details;
use framelab_history::Lab;
use framelab_model::{Origin, Plan, PlannedTarget, Revision, RunReport, Status};
use framelab_report::{columns, describe};
use framelab_targets::samples;
use framelab_worker::LocalBuild;

use super::browser;
use crate::exit::{Exit, Failure, Finish};
use crate::lab::engine::{BUILTIN, absolute};
use crate::lab::execute::MachineArgs;
use crate::lab::location::LabDir;
use crate::targets::{Prepared, Selection};
use crate::{output, server};

/// The series of the demo's runs, which so never become the baselines of the user's own. Also the
/// demo's folder in the lab, and the reviewer whom its link signs in.
const NAME: &str = "demo";

const TARGETS: &str = include_str!("demo.toml");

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
    let cache = args.lab.cache();
    let demo = Demo {
        folder: args.lab.dir.join(NAME),
        build: LocalBuild::builtin(&cache)?,
        lab,
        cache,
    };
    for (path, content) in samples::files() {
        write(&demo.folder.join(path), content)?;
    }

    // With no ancestors, the first run is not compared with the last of an earlier demo.
    let fresh_start = Revision {
        ancestors: Some(Vec::new()),
        ..Revision::default()
    };
    let prepared = demo.prepare("own-rules.toml", TARGETS)?;
    let before = demo.play("Own rules", fresh_start, &prepared)?;
    output::line(format!(
        "Run {}: the built-in engine played {} sample movies, each by the rules of its own Director version.",
        before.summary.run,
        before.cases.len(),
    ))?;
    let as_six = TARGETS.replace("args = []", r#"args = ["--rules", "6"]"#);
    let prepared = demo.prepare("director-6-rules.toml", &as_six)?;
    let after = demo.play("Director 6 rules", Revision::default(), &prepared)?;
    output::line(format!(
        "Run {}: it played them by the rules of Director 6 (`framelab play --rules 6`).\n\n{}",
        after.summary.run,
        news(&after),
    ))?;

    if args.no_serve {
        let lab = args.lab.dir.display();
        output::line(format!("To review them: framelab serve --lab {lab}"))?;
        return Ok(Exit::Quiet);
    }
    output::line(
        "Review them in the dashboard, whose catalogue has the samples' detection entries. Ctrl-C stops it.",
    )?;
    let address = args.listen.as_deref().unwrap_or_else(|| free_address());
    server::show(&demo.lab, address, NAME, |link| {
        if !args.no_browser {
            browser::open(link);
        }
    })
}

struct Demo {
    lab: Lab,
    /// Holds the samples' sources and the target files, so that a case can be run again by hand.
    folder: PathBuf,
    cache: PathBuf,
    build: LocalBuild,
}

impl Demo {
    fn prepare(&self, file: &str, targets: &str) -> Result<Prepared, Failure> {
        let file = self.folder.join(file);
        write(&file, targets.as_bytes())?;
        let mut selection = Selection::default();
        selection.file.targets = Some(file);
        let mut prepared = selection.prepare(None, &self.cache)?;
        self.catalogue(&mut prepared)?;
        Ok(prepared)
    }

    /// Hashes each target's compiled movies into a detection entry, as for a real game.
    fn catalogue(&self, prepared: &mut Prepared) -> Result<(), Failure> {
        for PlannedTarget { target, .. } in &mut prepared.targets {
            if let Some(folder) = prepared.folders.get(&target.id) {
                let details = Details {
                    title: Some("framelab samples".to_owned()),
                    extra: Some(target.id.clone()),
                    // Left to itself, the proposal takes the punycode sample for a Mac game.
                    platform: Some("windows".to_owned()),
                    files: target
                        .cases
                        .iter()
                        .filter_map(|case| case.file.clone())
                        .take(2)
                        .collect(),
                    ..Details::default()
                };
                target.edition = Some(self.lab.add_edition_of(folder, &details, NAME)?.edition);
            }
        }
        Ok(())
    }

    fn play(
        &self,
        label: &str,
        revision: Revision,
        prepared: &Prepared,
    ) -> Result<RunReport, Failure> {
        let plan = Plan {
            label: Some(label.to_owned()),
            series: NAME.to_owned(),
            revision,
            origin: Origin {
                engine: Some(BUILTIN.to_owned()),
                targets: absolute(&prepared.file),
                ..Origin::default()
            },
            ..Plan::new(self.build.build.clone(), prepared.targets.clone())
        };
        let run = MachineArgs::plan(&self.lab, &plan, prepared)?;
        MachineArgs::default().run_here(&self.lab, run, None, &self.build, prepared)?;
        let report = self.lab.report(run)?;
        if report.summary.status == Status::Incomplete {
            return Err(Failure::incomplete(format!(
                "run {run} did not finish; start the demo again"
            )));
        }
        Ok(report)
    }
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

fn write(path: &Path, content: &[u8]) -> Result<(), Failure> {
    // Files that are left alone keep their place in the cache of digests.
    if fs::read(path).is_ok_and(|old| old == content) {
        return Ok(());
    }
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, content))
        .map_err(|error| Failure::lab(error).context(format!("cannot write {}", path.display())))
}

fn free_address() -> &'static str {
    match TcpListener::bind(server::DEFAULT_ADDRESS) {
        Ok(_) => server::DEFAULT_ADDRESS,
        Err(_) => "127.0.0.1:0",
    }
}
