//! The static HTML report: one page, with its pictures and logs beside it. It has no script and
//! loads nothing from elsewhere, so it opens from a file or a CI artifact.

mod folder;
mod page;
mod pictures;

use std::io;
use std::path::{Path, PathBuf};

use framelab_history::Lab;
use framelab_model::RunReport;
use tera::{Context, Tera};

use folder::Folder;

const TEMPLATE: &str = include_str!("report.html");

/// The dashboard's own styles come first, so that the two look alike.
const STYLES: [&str; 3] = [
    include_str!("../../assets/base.css"),
    include_str!("../../assets/parts.css"),
    include_str!("report.css"),
];

/// Why a report could not be written.
#[derive(Debug, thiserror::Error)]
pub enum OfflineError {
    #[error("{0:?} is not a framelab report, and was left alone; choose another folder")]
    Occupied(PathBuf),
    #[error("cannot write {path:?}")]
    Write { path: PathBuf, source: io::Error },
    #[error(transparent)]
    Lab(#[from] framelab_history::Error),
    #[error("the report's template is faulty")]
    Template(#[from] tera::Error),
}

/// Refuses a folder that [`write()`] would, before the time is spent on a run.
pub fn check(dir: &Path) -> Result<(), OfflineError> {
    folder::holds_report(dir).map(drop)
}

/// Writes `index.html` and its files into `dir`, in place of an earlier report. A picture that the
/// lab has lost is said to be so on the page.
pub fn write(lab: &Lab, report: &RunReport, dir: &Path) -> Result<(), OfflineError> {
    let mut folder = Folder::open(dir)?;
    let mut context = Context::from_serialize(&page::of(lab, report, &mut folder)?)?;
    context.insert("style", &STYLES.concat());
    let mut tera = Tera::new();
    tera.add_raw_template("report.html", TEMPLATE)?;
    folder.finish(&tera.render("report.html", &context)?)
}
