//! New and changed entries, before they are saved.

use std::collections::HashSet;
use std::path::Path;

use framelab_detection::formats::source::{DIRECTOR_TABLE, SourceTree};
use framelab_detection::formats::table::{Insertion, Table};
use framelab_detection::propose::{Details, Proposal, Warning};
use framelab_detection::{DIRECTOR, Entry, language, platform};
use framelab_history::Lab;

use super::in_file;
use super::table_file::TableFile;
use crate::{Error, Refusal, Result};

/// An entry's lines, ready to go into a table file. Others who would change that file wait until
/// this is dropped.
#[non_exhaustive]
pub struct TableEdit {
    file: TableFile,
    /// The file's new text, and where the entry stands in it.
    pub insertion: Insertion,
}

impl TableEdit {
    /// The file that gets the entry.
    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// Replaces the file in one step, or not at all.
    pub fn apply(&self) -> Result<()> {
        self.file.replace(&self.insertion.source)
    }
}

/// Has `propose` make an entry, given those of the lab, if there is one, and of a table: ScummVM's
/// source tree, or Director's `detection_tables.h`. With a table, it also works out the entry's
/// place there. Nothing is written.
pub fn draft<E: From<Error>>(
    table: Option<&Path>,
    lab: &Path,
    propose: impl FnOnce(&[Entry]) -> Result<Proposal, E>,
) -> Result<(Proposal, Option<TableEdit>), E> {
    let Some(path) = table else {
        return Ok((propose(&listed(&[], lab)?)?, None));
    };
    let lock = TableFile::lock(path);
    let (mut proposal, mut file, insertion);
    if path.is_dir() {
        let tree = SourceTree::read(path).map_err(in_file(path))?;
        let entries: Vec<_> = tree.entries().cloned().collect();
        proposal = propose(&listed(&entries, lab)?)?;
        if proposal.entry.engine == DIRECTOR {
            file = TableFile::read(&path.join(DIRECTOR_TABLE))?;
            let table = Table::parse(&file.bytes).map_err(in_file(path))?;
            insertion = table.insert(&proposal.entry).map_err(not_inserted)?;
        } else {
            let (inside, made) = tree.insert(&proposal.entry).map_err(not_inserted)?;
            (file, insertion) = (TableFile::read(&inside)?, made);
        }
    } else {
        file = TableFile::read(path)?;
        let table = Table::parse(&file.bytes).map_err(in_file(path))?;
        proposal = propose(&listed(table.entries(), lab)?)?;
        if proposal.entry.engine != DIRECTOR {
            let engine = proposal.entry.engine;
            return Err(Error::from(Refusal::NeedsSourceTree { engine }).into());
        }
        insertion = table.insert(&proposal.entry).map_err(not_inserted)?;
    }
    file.lock = lock;
    as_inserted(&insertion, &mut proposal);
    Ok((proposal, Some(TableEdit { file, insertion })))
}

fn not_inserted(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::input(error).context("nothing was saved, since the entry cannot go into the table")
}

/// The entries of the table, then those of the catalogue that the table lacks.
fn listed(in_table: &[Entry], lab: &Path) -> Result<Vec<Entry>> {
    let mut catalogued = match Lab::open(lab) {
        Err(framelab_history::Error::NoLab(_)) => Vec::new(),
        lab => lab?.editions().entries()?,
    };
    let editions: HashSet<_> = in_table.iter().map(Entry::edition).collect();
    catalogued.retain(|entry| !editions.contains(&entry.edition()));
    Ok(in_table.iter().cloned().chain(catalogued).collect())
}

/// Makes the proposal say what this table gets.
fn as_inserted(insertion: &Insertion, proposal: &mut Proposal) {
    proposal.cpp.clone_from(&insertion.cpp);
    if proposal.entry.engine == DIRECTOR || insertion.added_title {
        proposal.title_listed = !insertion.added_title;
    } else if !proposal.title_listed {
        proposal.warnings.push(Warning {
            code: "no-title",
            message: "the engine's titles are in another file; paste the title's line there"
                .to_owned(),
        });
    }
    if insertion.among_supported {
        proposal.warnings.push(Warning {
            code: "support-status",
            message: "the entry stands where SUPPORT_STATUS marks games as tested; move it if this edition is not".to_owned(),
        });
    }
}

/// An entry with the id, title, extra, language, platform and version that `labels` has.
pub fn relabel(was: Entry, labels: Details) -> Result<Entry> {
    let language = labels.language.as_deref().map(language::find);
    let language = language.transpose().map_err(Error::input)?;
    let platform = labels.platform.as_deref().map(platform::find);
    let platform = platform.transpose().map_err(Error::input)?;
    Ok(Entry {
        game_id: labels.game_id.unwrap_or(was.game_id),
        title: labels.title.unwrap_or(was.title),
        extra: labels.extra.unwrap_or(was.extra),
        language: language.map_or(was.language, |it| it.code.to_owned()),
        platform: platform.map_or(was.platform, |it| it.code.to_owned()),
        version: labels.version.or(was.version),
        ..was
    })
}
