//! The scripts of a search, in `OUT/TARGET/CASE/`. None is ever changed or removed.

use std::fs;
use std::path::{Path, PathBuf};

use framelab_input::Script;
use framelab_model::{Case, Digest, Target};
use framelab_targets::{SCRIPT_TAIL_MILLIS, scripts_folder, scripts_in};

use super::attempt::Input;
use crate::{Error, Result};

pub(super) fn folder_of(out: &Path, target: &Target, case: &Case) -> PathBuf {
    out.join(scripts_folder(&target.id))
        .join(scripts_folder(&case.name))
}

pub(super) fn read(path: &Path) -> Result<Script> {
    let doing = || format!("cannot read the input script {}", path.display());
    let bytes = fs::read(path).map_err(|error| Error::input(error).context(doing()))?;
    Script::parse(&bytes).map_err(|error| Error::input(error).context(doing()))
}

/// Those of earlier searches, as a run would play them.
pub(super) fn earlier(folder: &Path) -> Result<Vec<Input>> {
    let doing = format!("cannot read {}", folder.display());
    let paths = scripts_in(folder).map_err(|error| Error::input(error).context(doing))?;
    let input = |path: &PathBuf| {
        let script = read(path)?;
        let end = script.end().unwrap_or(0);
        Ok(Input::new(script.lines, end + SCRIPT_TAIL_MILLIS))
    };
    paths.iter().map(input).collect()
}

/// Its name comes from its content.
pub(super) fn write(folder: &Path, word: &str, comment: &str, input: &Input) -> Result<PathBuf> {
    let script = input.script().to_string();
    let path = folder.join(format!(
        "{word}-{:.8}.input",
        Digest::of(&script).to_string()
    ));
    let text = format!("# {}\n{script}", framelab_report::printable(comment));
    let written = fs::create_dir_all(folder).and_then(|()| match path.exists() {
        true => Ok(()),
        false => fs::write(&path, text),
    });
    written.map_err(|error| {
        Error::system(error).context(format!("cannot write {}", path.display()))
    })?;
    Ok(path)
}
