//! Compiling a movie's source folder into files.

use std::fs;
use std::path::{Path, PathBuf};

use framelab_engine::author::{self, Compiled};

use crate::{Error, Refusal, Result};

/// Writes the movie and the files that go with it into `out`, and gives the movie's path.
pub fn build(source: &Path, out: &Path) -> Result<PathBuf> {
    let compiled = author::compile(source)?;
    write(&compiled, out)?;
    Ok(out.join(&compiled.movie))
}

fn write(compiled: &Compiled, out: &Path) -> Result<()> {
    let failed = |path: &Path| {
        let doing = format!("cannot write {}", path.display());
        |error| Error::input(error).context(doing)
    };
    let mut others = author::markers().filter(|marker| *marker != compiled.marker);
    if let Some(other) = others.find(|marker| out.join(marker).exists()) {
        return Err(Refusal::OtherMarker {
            file: out.join(&other),
            marker: compiled.marker.clone(),
            other,
        }
        .into());
    }
    fs::create_dir_all(out).map_err(failed(out))?;
    // The player would go on following the input script of an earlier build.
    let input = out.join(author::input_name(&compiled.movie));
    if input.is_file() {
        fs::remove_file(&input).map_err(failed(&input))?;
    }
    for (name, bytes) in &compiled.files {
        let path = out.join(name);
        fs::write(&path, bytes).map_err(failed(&path))?;
    }
    Ok(())
}
