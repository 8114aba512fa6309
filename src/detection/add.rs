//! `framelab detect add`

use std::io::{IsTerminal, Write, stderr, stdin};
use std::path::{Path, PathBuf};

use framelab_detection::Entry;
use framelab_detection::folder::Folder;
use framelab_detection::formats::table::{Insertion, Table};
use framelab_detection::formats::{self, report};
use framelab_detection::propose::{self, Details, Proposal, Warning};
use framelab_history::{Error, Lab};
use framelab_targets::{DEFAULT_FILE, NewTarget};
use serde::Serialize;

use super::options::{Author, Labels, in_file, open};
use super::table_file::TableFile;
use super::tell;
use crate::exit::{Exit, Failure, Finish};
use crate::lab::location::LabDir;
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The game's folder
    #[arg(value_name = "DIR", required_unless_present = "report")]
    folder: Option<PathBuf>,
    /// Use ScummVM's "unknown game variant" report, and no folder; - for standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["folder", "file", "register"])]
    report: Option<PathBuf>,
    #[command(flatten)]
    labels: Labels,
    /// It is a demo
    #[arg(long)]
    demo: bool,
    /// The file to launch; again, a further file to hash
    #[arg(long, value_name = "[PREFIX:]PATH")]
    file: Vec<String>,
    /// Insert the lines into this detection_tables.h
    #[arg(long, value_name = "FILE")]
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
    let file = args.table.as_deref().map(TableFile::read).transpose()?;
    let table = args.table.as_deref().zip(file.as_ref());
    let table = table
        .map(|(path, file)| Table::parse(&file.bytes).map_err(in_file(path)))
        .transpose()?;
    let mut proposal = args.propose(&args.listed(table.as_ref())?)?;
    let insertion = table
        .map(|table| insert(&table, &mut proposal))
        .transpose()?;

    let mut added = Added {
        proposal,
        edition: None,
        line: insertion.as_ref().map(|it| it.line),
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
            .add_edition(&added.proposal.entry, &args.author.name())?;
        tell(format!("Saved in the catalogue as {}.", saved.edition));
        added.edition = Some(saved.edition);
    }
    if let Some(((file, insertion), path)) = file.zip(insertion).zip(args.table.as_deref()) {
        if !args.dry_run {
            file.replace(&insertion.source)?;
        }
        let verb = if args.dry_run {
            "Would insert"
        } else {
            "Inserted"
        };
        let title = if insertion.added_title {
            ", and the title"
        } else {
            ""
        };
        tell(format!(
            "{verb} the entry at {}:{}{title}.",
            path.display(),
            insertion.line
        ));
    }
    if let Some((dir, edition)) = args.folder.as_deref().zip(added.edition.as_deref()) {
        added.target = args.offer_target(dir, edition)?;
    }
    if args.json {
        output::json(&added)?;
    }
    Ok(Exit::Quiet)
}

impl Args {
    /// The entries of the table, then those of the catalogue that the table lacks.
    fn listed(&self, table: Option<&Table<'_>>) -> Result<Vec<Entry>, Failure> {
        let mut listed = table
            .map(|table| table.entries().to_vec())
            .unwrap_or_default();
        let in_table: std::collections::HashSet<_> = listed.iter().map(Entry::edition).collect();
        match Lab::open(&self.lab.dir) {
            Ok(lab) => listed.extend(
                lab.director_entries()?
                    .into_iter()
                    .filter(|it| !in_table.contains(&it.edition())),
            ),
            Err(Error::NoLab(_)) => {}
            Err(error) => return Err(error.into()),
        }
        if listed.is_empty() {
            tell(
                "note: no entries are known, so clashes cannot be seen; `framelab detect import FILE` reads ScummVM's",
            );
        }
        Ok(listed)
    }

    fn propose(&self, listed: &[Entry]) -> Result<Proposal, Failure> {
        let details = Details {
            game_id: self.labels.game_id.clone(),
            title: self.labels.title.clone(),
            extra: self.labels.extra.clone(),
            language: self.labels.language.clone(),
            platform: self.labels.platform.clone(),
            demo: self.demo,
            version: self.labels.director_version,
            files: self.file.clone(),
        };
        let proposal = match &self.report {
            Some(file) => {
                let reader = open(file).map_err(in_file(file))?;
                let bytes =
                    formats::read_limited(reader, report::MAX_BYTES).map_err(in_file(file))?;
                propose::from_report(&formats::decode(&bytes), &details, listed)
            }
            None => {
                let folder = Folder::open(self.folder.as_deref().unwrap_or(Path::new(".")));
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
            tell(format!(
                "To test it on every build: framelab targets add {dir:?} --edition {edition}"
            ));
            return Ok(None);
        }
        let new = NewTarget {
            folder: dir.to_owned(),
            name: None,
            edition: Some(edition.to_owned()),
        };
        let added = framelab_targets::add(&self.targets, &new).map_err(|mistake| {
            Failure::diagnostic(mistake).context("the entry is saved, but no target was registered")
        })?;
        tell(format!(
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

/// Also makes the proposal say what this table gets.
fn insert(table: &Table<'_>, proposal: &mut Proposal) -> Result<Insertion, Failure> {
    let insertion = table.insert(&proposal.entry);
    let insertion = insertion.map_err(|error| {
        Failure::input(error).context("nothing was saved, since the entry cannot go into the table")
    })?;
    proposal.cpp.clone_from(&insertion.cpp);
    proposal.title_listed = !insertion.added_title;
    if insertion.among_supported {
        proposal.warnings.push(Warning {
            code: "support-status",
            message: "the entry stands where SUPPORT_STATUS marks games as tested; move it if this edition is not".to_owned(),
        });
    }
    Ok(insertion)
}

fn print(proposal: &Proposal) -> Result<(), Failure> {
    proposal.notes.iter().for_each(tell);
    let listed = if proposal.title_listed {
        ", which has this game already"
    } else {
        ""
    };
    output::text(&format!(
        "\t// For directorGames[]{listed}\n{}\t// For gameDescriptions[]\n{}",
        proposal.title_cpp, proposal.cpp
    ))?;
    for Warning { code, message } in &proposal.warnings {
        tell(format!("warning: {message} [{code}]"));
    }
    Ok(())
}
