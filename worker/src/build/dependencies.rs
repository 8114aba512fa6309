//! The files outside a build that decide what its engine does.
//!
//! The engine's own libraries and data files are part of the build's digest. The system's are not,
//! since one build runs on many machines and outlives their updates: they make its environment.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use framelab_model::{Build, BuildKind, Digest, Target, Tree};
use framelab_targets::{HashCache, snapshot_file};

use super::engine_data::EngineData;
use super::libraries::{Libraries, is_library};
use super::{BuildError, LocalBuild, named, with_hashes};

/// Where the system's packages put libraries and programs.
const SYSTEM_FOLDERS: [&str; 10] = [
    "/bin",
    "/lib",
    "/lib32",
    "/lib64",
    "/sbin",
    "/usr/bin",
    "/usr/lib",
    "/usr/lib32",
    "/usr/lib64",
    "/usr/sbin",
];
/// Where a program may load libraries from once it runs, from its own folder.
const PLUGIN_FOLDERS: [&str; 4] = ["", "lib", "plugins", "../lib/scummvm"];

impl LocalBuild {
    /// Adds to the build's digest the libraries, plug-ins and data files that are the engine's
    /// own, but not in its tree. A build that has none keeps the digest of its tree.
    pub fn with_dependencies(mut self, cache: &Path) -> Result<Self, BuildError> {
        if matches!(self.build.kind, BuildKind::Program | BuildKind::Folder) {
            let mut files = self.found_beside();
            // Without a loader to ask there is no environment either, so nothing is reused.
            let libraries = self.libraries(&files).unwrap_or_default();
            files.extend(libraries.into_iter().filter(|file| !is_of_system(file)));
            let outside = with_hashes(cache, |hashes| Ok(self.contents(&files, hashes)))?;
            if !outside.is_empty() {
                self.build.digest = Digest::of_json(&(self.tree.digest(), outside));
            }
        }
        Ok(self)
    }

    /// The build as far as its tree goes, which is all that can be sent to another machine.
    pub fn without_dependencies(&self) -> Build {
        Build {
            digest: self.tree.digest(),
            ..self.build.clone()
        }
    }

    /// Whether this is a stored build, which may have been stored without its dependencies.
    pub fn is(&self, stored: &Build) -> bool {
        self.build == *stored || self.without_dependencies() == *stored
    }

    /// A digest of what the engine gets from this machine when it plays these targets: the system's
    /// libraries, and the programs, libraries and data files that its launcher or a target names.
    /// It fails where the system has no working `ldd`.
    pub fn environment<'a>(
        &self,
        targets: impl IntoIterator<Item = &'a Target>,
        cache: &Path,
    ) -> io::Result<Digest> {
        let lone_in = (self.build.kind != BuildKind::Folder).then_some(self.root.as_path());
        let mut files = self.found_beside();
        files.extend(named::by_script(&self.program()));
        for target in targets {
            files.extend(named::by_target(target, lone_in));
        }
        files.extend(self.libraries(&files)?);
        let contents = with_hashes(cache, |hashes| Ok(self.contents(&files, hashes)));
        Ok(Digest::of_json(&contents.map_err(io::Error::other)?))
    }

    /// The path of the build's program.
    pub fn program(&self) -> PathBuf {
        self.root
            .join(Tree::decode_path(&self.build.exe).unwrap_or_default())
    }

    /// The data files that the lab gives ScummVM, and what a lone program may load as plug-ins.
    fn found_beside(&self) -> BTreeSet<PathBuf> {
        let mut files = BTreeSet::new();
        if self.build.kind == BuildKind::Builtin {
            return files;
        }
        files.extend(EngineData::find(&self.program()).files());
        if self.build.kind == BuildKind::Program
            && let Ok(real) = self.program().canonicalize()
            && let Some(folder) = real.parent().filter(|folder| !is_of_system(folder))
        {
            for plugins in PLUGIN_FOLDERS {
                files.extend(files_in(&folder.join(plugins), is_library));
            }
        }
        files
    }

    /// What the build's programs and plug-ins, and these other files, are linked to.
    fn libraries(&self, others: &BTreeSet<PathBuf>) -> io::Result<BTreeSet<PathBuf>> {
        let (mut started, mut bundled) = (Vec::new(), Vec::new());
        for file in &self.tree.files {
            let path = (self.root).join(Tree::decode_path(&file.path).unwrap_or_default());
            if file.path.ends_with(".so") || (file.executable && !is_library(&path)) {
                started.push(path);
            } else if is_library(&path) {
                bundled.push(path);
            }
        }
        let mut libraries = Libraries::of(started.iter().chain(others))?;
        // A launcher shows the loader where these are, and they may need more from the system.
        while !bundled.is_empty() {
            let is_wanted = |path: &mut PathBuf| {
                let name = Path::new(path.file_name().unwrap_or_default());
                libraries.missing.contains(name)
            };
            let wanted: Vec<_> = bundled.extract_if(.., is_wanted).collect();
            if wanted.is_empty() {
                break;
            }
            let more = Libraries::of(&wanted)?;
            libraries.found.extend(more.found);
            libraries.missing.extend(more.missing);
        }
        Ok(libraries.found)
    }

    /// The names and digests of the files that the tree does not hold. Their folders are left
    /// out, so that a build is the same wherever it lies.
    fn contents(
        &self,
        files: &BTreeSet<PathBuf>,
        hashes: &mut HashCache,
    ) -> BTreeSet<(String, Digest)> {
        let held: HashSet<Digest> = self.tree.files.iter().map(|file| file.digest).collect();
        // The engine cannot read what the lab cannot.
        let trees = files.iter().flat_map(|file| snapshot_file(file, hashes));
        let outside = (trees.flat_map(|tree| tree.files)).filter(|it| !held.contains(&it.digest));
        outside.map(|file| (file.path, file.digest)).collect()
    }
}

pub(super) fn is_of_system(path: &Path) -> bool {
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    SYSTEM_FOLDERS.iter().any(|folder| real.starts_with(folder))
}

/// The wanted files that lie directly in a folder.
pub(super) fn files_in(folder: &Path, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let paths = entries.map(|entry| entry.path());
    paths.filter(|it| is_wanted(it) && it.is_file()).collect()
}
