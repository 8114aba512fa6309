//! What a target file holds, and where its data is.

use std::path::Path;

use framelab_detection::name;
use framelab_history::catalogue::EditionCheck;
use framelab_model::{DataHome, Digest, Driver};
use framelab_report::{columns, count};
use framelab_targets::{HashCache, Registered, snapshot};
use serde::Serialize;

use super::Selection;
use super::editions::{self, EditionWarning};
use crate::{Error, Result};

/// Targets with their cases.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Listing {
    targets: Vec<Row>,
    /// About the files and the targets' editions.
    #[serde(skip)]
    pub warnings: Vec<EditionWarning>,
    /// How many mistakes the file has, which [`check`](fn@super::check) lists.
    #[serde(skip)]
    pub problems: usize,
}

#[derive(Debug, Serialize)]
struct Row {
    id: String,
    name: String,
    driver: &'static str,
    /// On this machine, or in the build.
    path: String,
    data: &'static str,
    found: bool,
    digest: Option<Digest>,
    edition: Option<String>,
    edition_check: Option<EditionCheck>,
    cases: Vec<CaseRow>,
}

#[derive(Debug, Serialize)]
struct CaseRow {
    case: String,
    name: String,
}

/// Lists the chosen targets. Editions are looked up in `lab`. `with_digests` reads all the data.
pub fn list(selection: &Selection, lab: &Path, with_digests: bool) -> Result<Listing> {
    let mut file = selection.read()?;
    file.select(&selection.targets)?;
    let resolved = file.resolve();
    let mut hashes = with_digests.then(HashCache::default);
    let checks = editions::check(lab, &resolved.targets)?;
    let warnings = editions::warnings(&file, &resolved.targets, &checks);
    let checked = resolved.targets.iter().zip(checks);
    let rows = checked.map(|(it, check)| row(it, check, hashes.as_mut()));
    Ok(Listing {
        targets: rows.collect::<Result<_>>()?,
        warnings,
        problems: resolved.mistakes.len(),
    })
}

fn row(
    registered: &Registered,
    edition_check: Option<EditionCheck>,
    hashes: Option<&mut HashCache>,
) -> Result<Row> {
    let target = &registered.target;
    let folder = registered.folder.as_deref().unwrap_or(Path::new(""));
    let (data, path) = match &target.data.home {
        DataHome::Lab => ("lab", folder),
        DataHome::Worker { .. } => ("worker", folder),
        DataHome::Build { folder, .. } => ("build", Path::new(folder)),
    };
    let digest = match hashes.filter(|_| registered.found) {
        Some(hashes) => Some(snapshot(folder, hashes).map_err(Error::input)?.digest()),
        None => target.data.digest,
    };
    let cases = target.cases.iter().map(|case| CaseRow {
        case: case.name.clone(),
        name: name::display(&case.name),
    });
    Ok(Row {
        id: target.id.clone(),
        name: registered.name.clone(),
        driver: match target.driver {
            Driver::Scummvm(_) => "scummvm",
            Driver::Command(_) if target.browser.is_some() => "browser",
            Driver::Command(_) => "command",
        },
        path: path.to_string_lossy().into_owned(),
        data,
        found: registered.found,
        digest,
        edition: target.edition.clone(),
        edition_check,
        cases: cases.collect(),
    })
}

impl Listing {
    /// A row for each target, with folders from the current one.
    pub fn target_table(&self) -> String {
        let targets = &self.targets;
        let here = std::env::current_dir().unwrap_or_default();
        let cells = |row: &Row| {
            let path = Path::new(&row.path);
            let path = path
                .strip_prefix(&here)
                .ok()
                .filter(|it| *it != Path::new(""))
                .unwrap_or(path);
            let described = row
                .edition_check
                .as_ref()
                .and_then(|it| it.description.as_deref());
            let remark = match (row.data, row.found) {
                ("build", _) => " (in the build)",
                ("worker", false) if row.digest.is_some() => " (on the workers)",
                (_, false) => " (missing)",
                (_, true) => "",
            };
            [
                row.id.clone(),
                row.driver.to_owned(),
                if row.data == "build" {
                    "-".to_owned()
                } else {
                    row.cases.len().to_string()
                },
                described
                    .or(row.edition.as_deref())
                    .unwrap_or_default()
                    .to_owned(),
                format!("{}{remark}", path.display()),
                row.digest
                    .map(|digest| digest.to_string())
                    .unwrap_or_default(),
            ]
        };
        let cases: usize = targets.iter().map(|row| row.cases.len()).sum();
        let table = columns(
            ["TARGET", "DRIVER", "CASES", "EDITION", "FOLDER", "DIGEST"],
            targets.iter().map(cells),
        );
        format!(
            "{table}{}, {}\n",
            count(targets.len(), "target"),
            count(cases, "case")
        )
    }

    /// A row for each case.
    pub fn case_table(&self) -> String {
        let rows = self.targets.iter().flat_map(|row| {
            row.cases.iter().map(|it| {
                let stored = if it.name == it.case { "" } else { &it.case };
                [row.id.clone(), it.name.clone(), stored.to_owned()]
            })
        });
        columns(["TARGET", "CASE", "STORED AS"], rows)
    }
}
