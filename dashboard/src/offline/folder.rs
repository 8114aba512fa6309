//! The report's folder. Nothing in it is replaced or removed unless a report put it there.

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use framelab_model::Digest;

use super::OfflineError;

const PAGE: &str = "index.html";
const FILES: &str = "files";

/// In every page, by which an earlier report is known.
const SIGNATURE: &str = r#"<meta name="generator" content="framelab">"#;

pub(super) struct Folder {
    dir: PathBuf,
    replaces_report: bool,
    written: HashSet<String>,
}

impl Folder {
    pub fn open(dir: &Path) -> Result<Self, OfflineError> {
        let replaces_report = holds_report(dir)?;
        fs::create_dir_all(dir.join(FILES)).map_err(cannot_write(dir))?;
        Ok(Self {
            dir: dir.to_owned(),
            replaces_report,
            written: HashSet::new(),
        })
    }

    /// The address of a file, which `make` gives if it is not there yet. None if the lab cannot.
    pub fn file(
        &mut self,
        digest: Digest,
        extension: &str,
        make: impl FnOnce() -> Option<Vec<u8>>,
    ) -> Result<Option<String>, OfflineError> {
        let name = format!("{digest}.{extension}");
        let address = format!("{FILES}/{name}");
        if !self.written.contains(&name) {
            let Some(bytes) = make() else { return Ok(None) };
            let path = self.dir.join(&address);
            fs::write(&path, bytes).map_err(cannot_write(&path))?;
            self.written.insert(name);
        }
        Ok(Some(address))
    }

    /// Writes the page, and clears away the files of the report before it.
    pub fn finish(self, page: &str) -> Result<(), OfflineError> {
        let (draft, path) = (self.dir.join(FILES).join(".draft"), self.dir.join(PAGE));
        fs::write(&draft, page)
            .and_then(|()| fs::rename(&draft, &path))
            .map_err(cannot_write(&path))?;
        let old = fs::read_dir(self.dir.join(FILES))
            .into_iter()
            .flatten()
            .flatten();
        for entry in old.filter(|_| self.replaces_report) {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_ours = name
                .split_once('.')
                .is_some_and(|(stem, _)| stem.parse::<Digest>().is_ok());
            if is_ours && !self.written.contains(&name) {
                // A file that cannot be removed only wastes space.
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(())
    }
}

/// Whether a report is there already. Somebody else's page is an error.
pub(super) fn holds_report(dir: &Path) -> Result<bool, OfflineError> {
    let page = dir.join(PAGE);
    match fs::read(&page) {
        Ok(old) if String::from_utf8_lossy(&old).contains(SIGNATURE) => Ok(true),
        Ok(_) => Err(OfflineError::Occupied(page)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(cannot_write(&page)(error)),
    }
}

fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> OfflineError {
    move |source| OfflineError::Write {
        path: path.to_owned(),
        source,
    }
}
