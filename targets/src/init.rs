//! A first `framelab.toml`, for a tree of ScummVM's source.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::add::{LINGO_KEYS, MOVIE_PLAY, path_from, quoted};
use crate::file::UPSTREAM_FILE;
use crate::mistake::{Mistake, MistakeKind};
use crate::{DEFAULT_FILE, Options, TargetFile};

const ENGINE: &str = "scummvm";
const ENGINE_DATA: &str = "dists/engine-data";
const LINGO_TESTS: &str = "engines/director/lingo/tests";

/// A target file that was written.
#[derive(Debug, Clone, serde::Serialize)]
#[non_exhaustive]
pub struct Initialised {
    pub file: PathBuf,
    /// The lists that it includes, as it names them.
    pub included: Vec<String>,
    /// The program that it names, which may not be built yet.
    pub engine: PathBuf,
}

/// Writes the target file of a source tree, which must have none. It includes `lists`, or else the
/// tree's `targets.json` or that of the base folder.
pub fn init(tree: &Path, lists: &[PathBuf], options: &Options) -> Result<Initialised, Mistake> {
    let file = tree.join(DEFAULT_FILE);
    let refuse = |path: &Path, message: String| {
        Mistake::new(MistakeKind::Invalid, &path.to_string_lossy(), message)
    };
    if let Some(lacking) = [LINGO_TESTS, ENGINE_DATA]
        .iter()
        .find(|it| !tree.join(it).is_dir())
    {
        let message = format!("this is not the top of ScummVM's source: it has no {lacking}");
        let mend = "run it there; for other games and engines, `framelab targets add DIR` starts a target file";
        return Err(refuse(tree, message).mend(mend));
    }
    let usual = std::iter::once(tree).chain(options.basedir.as_deref());
    let usual = usual.map(|folder| folder.join(UPSTREAM_FILE));
    let usual = usual.filter(|it| lists.is_empty() && it.exists()).take(1);
    let mut included = Vec::new();
    for list in lists.iter().cloned().chain(usual) {
        let list = TargetFile::find(Some(&list), options)?;
        let path = path_from(&std::path::absolute(tree).unwrap_or_default(), &list);
        included.push(path.map_err(|error| refuse(&list, format!("cannot read it: {error}")))?);
    }
    let text = text(&included);
    TargetFile::parse(&file, text.as_bytes(), options)?;
    let write = || File::create_new(&file)?.write_all(text.as_bytes());
    write().map_err(|error: io::Error| match error.kind() {
        ErrorKind::AlreadyExists => refuse(&file, "there is a target file already".to_owned())
            .mend("add to it with `framelab targets add DIR`, or remove it to start afresh"),
        _ => refuse(&file, format!("cannot write it: {error}")),
    })?;
    Ok(Initialised {
        engine: tree.join(ENGINE),
        file,
        included,
    })
}

fn text(included: &[String]) -> String {
    let include = match included {
        [] => r#"# include = ["/srv/games/targets.json"]"#.to_owned(),
        lists => {
            let lists: Vec<_> = lists.iter().map(|it| quoted(it)).collect();
            format!("include = [{}]", lists.join(", "))
        }
    };
    format!(
        r#"# What `framelab run` tests. `framelab targets add DIR` adds a game.

engine = "{ENGINE}" # what `make` leaves; --engine names another
engine_data = "{ENGINE_DATA}" # fonts and data files, for a build that has none of its own
{include}

[defaults]
{MOVIE_PLAY} # each movie is played so long, with seeded input

[[target]]
name = "lingo"
path = "{LINGO_TESTS}"
path_in_build = "lingo" # on a fleet, each commit brings its own tests
{}
"#,
        LINGO_KEYS.join("\n")
    )
}
