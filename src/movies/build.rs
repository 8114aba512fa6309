//! `framelab movie build`

use std::fs;
use std::path::{Path, PathBuf};

use framelab_engine::author::{self, Compiled};

use crate::exit::{Exit, Failure, Finish};
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder that holds movie.toml
    #[arg(value_name = "DIR")]
    source: PathBuf,
    /// Where the movie and the files that go with it are written [default: DIR/build]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// Prints the path of the movie.
pub fn run(args: Args) -> Finish {
    let compiled = author::compile(&args.source).map_err(Failure::diagnostic)?;
    let out = args.out.unwrap_or_else(|| args.source.join("build"));
    write(&compiled, &out)?;
    output::line(out.join(&compiled.movie).display().to_string())?;
    Ok(Exit::Quiet)
}

fn write(compiled: &Compiled, out: &Path) -> Result<(), Failure> {
    let failed = |path: &Path| {
        let doing = format!("cannot write {}", path.display());
        |error| Failure::input(error).context(doing)
    };
    let mut others = author::markers().filter(|marker| *marker != compiled.marker);
    if let Some(other) = others.find(|marker| out.join(marker).exists()) {
        return Err(Failure::usage(format!(
            "{} marks its folder as {other}, and this movie is {}: \
             ScummVM plays a folder by one version, so remove that file or choose another --out",
            out.join(&other).display(),
            compiled.marker
        )));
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
