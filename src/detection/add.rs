//! `framelab detect add`

use std::io::{IsTerminal, Write, stderr, stdin};
use std::path::{Path, PathBuf};

use framelab_detection::Entry;
use framelab_detection::folder::Folder;
use framelab_detection::formats::{self, report};
use framelab_detection::propose::{self, Details, Proposal, Warning};
use framelab_flows::catalogue::{draft, proposal_text};
use framelab_targets::{DEFAULT_FILE, NewTarget};
use serde::Serialize;

use super::options::{Author, Labels, in_file, open};
use crate::exit::{Exit, Failure, Finish};
use crate::lab::location::LabDir;
use crate::output::{self, note};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The game's folder, zip, or ISO or HFS disc image
    #[arg(value_name = "DIR", required_unless_present = "report")]
    folder: Option<PathBuf>,
    /// Use ScummVM's "unknown game variant" report, and no folder; - for standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["folder", "file", "also", "register"])]
    report: Option<PathBuf>,
    /// ScummVM's id of the engine [default: guessed from the listed entries' file names]
    #[arg(long, value_name = "ID")]
    engine_id: Option<String>,
    #[command(flatten)]
    labels: Labels,
    /// It is a demo
    #[arg(long)]
    demo: bool,
    /// The file to launch; again, a further file to hash
    #[arg(long, value_name = "[PREFIX:]PATH")]
    file: Vec<String>,
    /// A further file to hash, beside those that are found or named
    #[arg(long, value_name = "[PREFIX:]PATH")]
    also: Vec<String>,
    /// Insert the lines into this folder of ScummVM's source, or Director's detection_tables.h
    #[arg(long, value_name = "PATH")]
    table: Option<PathBuf>,
    /// Register the folder as a target of this edition
    #[arg(long, conflicts_with_all = ["no_save", "dry_run"])]
    register: bool,
    /// The file that the target goes in
    #[arg(long, value_name = "FILE", default_value = DEFAULT_FILE)]
    targets: PathBuf,
    /// Do not save the entry in the catalogue
    #[arg(long)]
    no_save: bool,
    /// Only print: change neither the catalogue nor the table
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    lab: LabDir,
    #[command(flatten)]
    author: Author,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Added {
    #[serde(flatten)]
    proposal: Proposal,
    /// Null unless it was saved.
    edition: Option<String>,
    /// The entry's line in the table.
    line: Option<u32>,
    target: Option<String>,
}

pub fn run(args: Args) -> Finish {
    let (proposal, table) = draft(args.table.as_deref(), &args.lab.dir, |it| args.propose(it))?;
    let mut added = Added {
        proposal,
        edition: None,
        line: table.as_ref().map(|it| it.insertion.line),
        target: None,
    };
    if !args.json {
        print(&added.proposal)?;
    }
    // The catalogue comes first: saving again is harmless, whereas inserting again is refused.
    if !args.dry_run && !args.no_save {
        let saved = args
            .lab
            .create()?
            .editions()
            .add_edition(&added.proposal.entry, &args.author.name())?;
        note(format!("Saved in the catalogue as {}.", saved.edition));
        added.edition = Some(saved.edition);
    }
    if let Some(table) = table {
        if !args.dry_run {
            table.apply()?;
        }
        let verb = if args.dry_run {
            "Would insert"
        } else {
            "Inserted"
        };
        let title = if table.insertion.added_title {
            ", and the title"
        } else {
            ""
        };
        note(format!(
            "{verb} the entry at {}:{}{title}.",
            args.table
                .as_deref()
                .filter(|it| it.is_file())
                .unwrap_or(table.path())
                .display(),
            table.insertion.line
        ));
    }
    if let Some((dir, edition)) = args
        .folder
        .as_deref()
        .filter(|it| it.is_dir() || args.register)
        .zip(added.edition.as_deref())
    {
        added.target = args.offer_target(dir, edition)?;
    }
    if args.json {
        output::json(&added)?;
    }
    Ok(Exit::Quiet)
}

impl Args {
    fn propose(&self, listed: &[Entry]) -> Result<Proposal, Failure> {
        if listed.is_empty() {
            note(
                "note: no entries are known, so clashes cannot be seen; `framelab detect import FILE` reads ScummVM's",
            );
        }
        let found = [String::new()];
        let first = if self.file.is_empty() {
            &found[..]
        } else {
            &self.file
        };
        let details = Details {
            demo: self.demo,
            files: [first, &self.also].concat(),
            engine: self.engine_id.clone(),
            ..self.labels.details()
        };
        let proposal = match &self.report {
            Some(file) => {
                let reader = open(file).map_err(in_file(file))?;
                let bytes =
                    formats::read_limited(reader, report::MAX_BYTES).map_err(in_file(file))?;
                propose::from_report(&formats::decode(&bytes), &details, listed)
            }
            None => {
                let folder = Folder::open_for(
                    self.folder.as_deref().unwrap_or(Path::new(".")),
                    details.platform.as_deref(),
                );
                propose::from_folder(&folder.map_err(Failure::input)?, &details, listed)
            }
        };
        proposal.map_err(Failure::input)
    }

    /// Registers the target if that was asked for, or if the person at the terminal says so.
    fn offer_target(&self, dir: &Path, edition: &str) -> Result<Option<String>, Failure> {
        let can_ask = !self.json && stdin().is_terminal() && stderr().is_terminal();
        if !(self.register
            || can_ask && agrees(&format!("Register it as a target in {:?}?", self.targets)))
        {
            note(format!(
                "To test it on every build: framelab targets add {dir:?} --edition {edition}"
            ));
            return Ok(None);
        }
        let new = NewTarget {
            without_movies: false,
            game_id: None,
            without_play: false,
            folder: dir.to_owned(),
            name: None,
            edition: Some(edition.to_owned()),
        };
        let added = framelab_targets::add(&self.targets, &new).map_err(|mistake| {
            Failure::diagnostic(mistake).context("the entry is saved, but no target was registered")
        })?;
        note(format!(
            "Registered the target {:?} in {}.",
            added.target,
            self.targets.display()
        ));
        Ok(Some(added.target))
    }
}

fn agrees(question: &str) -> bool {
    let _ = write!(stderr(), "{question} [y/N] ");
    let mut answer = String::new();
    stdin().read_line(&mut answer).is_ok()
        && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

fn print(proposal: &Proposal) -> Result<(), Failure> {
    proposal.notes.iter().for_each(note);
    output::text(&proposal_text(proposal))?;
    for Warning { code, message } in &proposal.warnings {
        note(format!("warning: {message} [{code}]"));
    }
    Ok(())
}
