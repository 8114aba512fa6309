//! Cases that are movie source folders. The engine gets a folder in the cache, which holds what
//! they compile to, beside the target's other files.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io;
use std::path::{self, Path, PathBuf};

use framelab_engine::author;
use framelab_model::{Digest, Tree, TreeEntry};
use framelab_targets::{HashCache, Mistake, MistakeKind, Registered, snapshot};
use rayon::prelude::*;

use crate::{Error, Result};

/// All that a target's source folders compile to.
#[derive(Debug, Default)]
pub(super) struct Compiled {
    /// The file to play, by case.
    movies: HashMap<String, String>,
    files: BTreeMap<String, Vec<u8>>,
}

/// Why a target's source folders cannot be played.
#[derive(Debug)]
pub(super) enum SourceError {
    Movie(PathBuf, Box<author::Mistake>),
    /// They cannot share a folder.
    Clash(Mistake),
}

impl SourceError {
    /// For a list of problems, which has no room for the compiler's excerpt.
    pub(super) fn into_mistake(self, registered: &Registered) -> Mistake {
        match self {
            Self::Movie(folder, error) => Mistake::new(
                MistakeKind::Invalid,
                &folder.to_string_lossy(),
                error.to_string(),
            )
            .in_target(&registered.target.id)
            .mend("`framelab movie build` on that folder shows the place"),
            Self::Clash(mistake) => mistake,
        }
    }
}

impl From<SourceError> for Error {
    fn from(error: SourceError) -> Self {
        match error {
            SourceError::Movie(_, mistake) => Self::Movie(*mistake),
            SourceError::Clash(mistake) => Self::Targets(mistake),
        }
    }
}

/// Compiles every source case, chosen or not, so that a filter does not alter the target's data.
pub(super) fn compile(registered: &Registered) -> Result<Compiled, SourceError> {
    let mut all = Compiled::default();
    let Some(folder) = &registered.folder else {
        return Ok(all);
    };
    let each = registered
        .sources
        .par_iter()
        .map(|case| author::compile(&folder.join(case)));
    let clash = |first: &str, second: &str, reason: String| {
        let message = format!("{first:?} and {second:?} {reason}");
        let mistake = Mistake::new(MistakeKind::Invalid, &folder.to_string_lossy(), message);
        SourceError::Clash(
            mistake
                .in_target(&registered.target.id)
                .mend("give one of them a target of its own"),
        )
    };
    let mut makers = HashMap::new();
    let mut first = None;
    for (case, compiled) in registered.sources.iter().zip(each.collect::<Vec<_>>()) {
        let compiled =
            compiled.map_err(|it| SourceError::Movie(folder.join(case), Box::new(it)))?;
        let (other, marker) = first.get_or_insert((case, compiled.marker.clone()));
        if *marker != compiled.marker {
            return Err(clash(
                other,
                case,
                format!(
                    "are {marker} and {}, but a folder has one version",
                    compiled.marker
                ),
            ));
        }
        for (name, bytes) in compiled.files {
            if let Some(other) = makers.insert(name.to_lowercase(), case)
                && all.files.get(&name) != Some(&bytes)
            {
                return Err(clash(
                    other,
                    case,
                    format!("both make a file named {name:?}"),
                ));
            }
            all.files.insert(name, bytes);
        }
        all.movies.insert(case.clone(), compiled.movie);
    }
    Ok(all)
}

impl Compiled {
    pub(super) fn movie_of(&self, case: &str) -> Option<String> {
        self.movies.get(case).cloned()
    }

    /// The folder for the engine, with its content. With nothing compiled, that is the target's own.
    pub(super) fn stage(
        &self,
        folder: &Path,
        tree: &Tree,
        cache: &Path,
        hashes: &mut HashCache,
    ) -> Result<(PathBuf, Tree)> {
        if self.files.is_empty() {
            return Ok((folder.to_owned(), tree.clone()));
        }
        let kept = self.other_files(tree);
        let made = self.files.iter().map(|(name, bytes)| TreeEntry {
            path: Tree::encode_path(Path::new(name)),
            digest: Digest::of(bytes),
            size: bytes.len() as u64,
            executable: false,
        });
        let mut wanted = Tree {
            files: kept.iter().cloned().chain(made).collect(),
            empty_folders: Vec::new(),
        };
        wanted.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));

        // The other files are links, so equal content in two places makes two folders.
        let key = Digest::of_json(&(wanted.digest(), folder.to_string_lossy()));
        let staged = path::absolute(cache)
            .map_err(Error::system)?
            .join("movies")
            .join(key.to_string());
        let mut is_ready =
            || snapshot(&staged, hashes).is_ok_and(|found| same_content(&found, &wanted));
        if !is_ready() {
            // Another run may have put the same folder there in the meantime.
            let written = self.write(&kept, folder, &staged);
            if !is_ready() {
                let error = written
                    .err()
                    .unwrap_or_else(|| io::Error::other("its files changed meanwhile"));
                return Err(Error::system(error)
                    .context(format!("cannot put the movies of {folder:?} in {staged:?}")));
            }
        }
        Ok((staged, wanted))
    }

    /// What is neither a source nor replaced by a compiled file.
    fn other_files(&self, tree: &Tree) -> Vec<TreeEntry> {
        let sources = tree
            .files
            .iter()
            .filter_map(|file| file.path.strip_suffix(author::SOURCE_FILE));
        let sources: Vec<_> = sources.filter(|folder| folder.ends_with('/')).collect();
        let is_made = |path: &str| {
            self.files
                .keys()
                .any(|name| name.eq_ignore_ascii_case(path))
        };
        let is_other = |file: &&TreeEntry| {
            !is_made(&file.path) && !sources.iter().any(|folder| file.path.starts_with(folder))
        };
        tree.files.iter().filter(is_other).cloned().collect()
    }

    fn write(&self, kept: &[TreeEntry], folder: &Path, staged: &Path) -> io::Result<()> {
        let above = staged.parent().unwrap_or(staged);
        fs::create_dir_all(above)?;
        let draft = tempfile::tempdir_in(above)?;
        for (name, bytes) in &self.files {
            fs::write(draft.path().join(name), bytes)?;
        }
        for file in kept {
            let path = Tree::decode_path(&file.path).map_err(io::Error::other)?;
            let to = draft.path().join(&path);
            fs::create_dir_all(to.parent().unwrap_or(&to))?;
            #[cfg(unix)]
            std::os::unix::fs::symlink(folder.join(path), to)?;
            #[cfg(not(unix))]
            fs::copy(folder.join(path), to)?;
        }
        if staged.exists() {
            fs::remove_dir_all(staged)?;
        }
        fs::rename(draft.path(), staged)
    }
}

/// Permissions aside, which some file systems make up.
fn same_content(a: &Tree, b: &Tree) -> bool {
    let (a, b) = (a.files.iter(), b.files.iter());
    a.map(|file| (&file.path, file.digest))
        .eq(b.map(|file| (&file.path, file.digest)))
}
