//! `framelab targets list`

use std::path::Path;

use framelab_detection::name;
use framelab_history::catalogue::EditionCheck;
use framelab_model::{DataHome, Digest, Driver};
use framelab_report::{columns, count};
use framelab_targets::{HashCache, Registered, snapshot};
use serde::Serialize;

use super::editions;
use super::selection::FileArgs;
use crate::exit::{Exit, Failure, Finish};
use crate::lab::location::LabDir;
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    file: FileArgs,
    #[command(flatten)]
    lab: LabDir,
    /// List each case
    #[arg(long)]
    cases: bool,
    /// Read all the data, and show the digest of each folder
    #[arg(long)]
    digests: bool,
    /// Print JSON, with the cases
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listing<'a> {
    targets: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    name: &'a str,
    driver: &'static str,
    /// On this machine, or in the build.
    path: String,
    data: &'static str,
    found: bool,
    digest: Option<Digest>,
    edition: Option<&'a str>,
    edition_check: Option<&'a EditionCheck>,
    cases: Vec<CaseRow<'a>>,
}

#[derive(Serialize)]
struct CaseRow<'a> {
    case: &'a str,
    name: String,
}

pub fn run(args: Args) -> Finish {
    let resolved = args.file.open(false)?.resolve();
    let mut hashes = args.digests.then(HashCache::default);
    let checks = editions::check(&args.lab, &resolved.targets)?;
    let rows = resolved
        .targets
        .iter()
        .zip(&checks)
        .map(|(it, check)| row(it, check.as_ref(), hashes.as_mut()));
    let targets: Vec<_> = rows.collect::<Result<_, _>>()?;
    if args.json {
        output::json(&Listing { targets })?;
    } else if args.cases {
        output::text(&case_table(&targets))?;
    } else {
        output::text(&target_table(&targets))?;
    }
    editions::warnings(&resolved.targets, &checks)
        .iter()
        .for_each(super::warn);
    if !resolved.mistakes.is_empty() {
        super::warn(format_args!(
            "`framelab targets check` finds {}",
            count(resolved.mistakes.len(), "problem")
        ));
    }
    Ok(Exit::Quiet)
}

fn row<'a>(
    registered: &'a Registered,
    edition_check: Option<&'a EditionCheck>,
    hashes: Option<&mut HashCache>,
) -> Result<Row<'a>, Failure> {
    let target = &registered.target;
    let folder = registered.folder.as_deref().unwrap_or(Path::new(""));
    let (data, path) = match &target.data.home {
        DataHome::Lab => ("lab", folder),
        DataHome::Worker { .. } => ("worker", folder),
        DataHome::Build { folder, .. } => ("build", Path::new(folder)),
    };
    let digest = match hashes.filter(|_| registered.found) {
        Some(hashes) => Some(snapshot(folder, hashes).map_err(Failure::input)?.digest()),
        None => target.data.digest,
    };
    let cases = target.cases.iter().map(|case| CaseRow {
        case: &case.name,
        name: name::display(&case.name),
    });
    Ok(Row {
        id: &target.id,
        name: &registered.name,
        driver: match target.driver {
            Driver::Scummvm(_) => "scummvm",
            Driver::Command(_) => "command",
        },
        path: path.to_string_lossy().into_owned(),
        data,
        found: registered.found,
        digest,
        edition: target.edition.as_deref(),
        edition_check,
        cases: cases.collect(),
    })
}

fn target_table(targets: &[Row]) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let cells = |row: &Row| {
        let path = Path::new(&row.path);
        let path = path
            .strip_prefix(&here)
            .ok()
            .filter(|it| *it != Path::new(""))
            .unwrap_or(path);
        let described = row.edition_check.and_then(|it| it.description.as_deref());
        let remark = match (row.data, row.found) {
            ("build", _) => " (in the build)",
            ("worker", false) if row.digest.is_some() => " (on the workers)",
            (_, false) => " (missing)",
            (_, true) => "",
        };
        [
            row.id.to_owned(),
            row.driver.to_owned(),
            if row.data == "build" {
                "-".to_owned()
            } else {
                row.cases.len().to_string()
            },
            described.or(row.edition).unwrap_or_default().to_owned(),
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

fn case_table(targets: &[Row]) -> String {
    let rows = targets.iter().flat_map(|row| {
        row.cases.iter().map(|it| {
            let stored = if it.name == it.case { "" } else { it.case };
            [row.id.to_owned(), it.name.clone(), stored.to_owned()]
        })
    });
    columns(["TARGET", "CASE", "STORED AS"], rows)
}
