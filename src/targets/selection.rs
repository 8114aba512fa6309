//! Which targets and cases a command works on, and getting them ready to run.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use framelab_model::{DataHome, Digest, PlannedTarget, Tree};
use framelab_targets::{
    HashCache, Mistake, Options, Registered, TargetFile, fill_from_build, select_cases, snapshot,
};

use super::{references, sources};
use crate::exit::Failure;

/// More warnings than this are left to `targets check`.
const MAX_WARNINGS: usize = 5;

/// A target file, and some or all of its targets.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct FileArgs {
    /// A framelab.toml or ScummVM's targets.json [default: either, in the current folder]
    #[arg(long, value_name = "FILE")]
    pub targets: Option<PathBuf>,
    /// Only this target, by id, name or pattern; may be repeated
    #[arg(long, value_name = "TARGET")]
    pub target: Vec<String>,
}

impl FileArgs {
    /// The whole file, whatever the filters say.
    pub(super) fn read(&self, screenshots: bool) -> Result<TargetFile, Mistake> {
        let options = Options {
            screenshots,
            ..Options::from_env()
        };
        TargetFile::read(
            &TargetFile::find(self.targets.as_deref(), &options)?,
            &options,
        )
    }

    /// The file, with only the chosen targets.
    pub(super) fn open(&self, screenshots: bool) -> Result<TargetFile, Failure> {
        let mut file = self.read(screenshots).map_err(Failure::diagnostic)?;
        file.select(&self.target).map_err(Failure::diagnostic)?;
        Ok(file)
    }
}

/// What to run.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct Selection {
    #[command(flatten)]
    pub file: FileArgs,
    /// Only this case, by stored name, decoded name or pattern; may be repeated
    #[arg(long, value_name = "CASE")]
    pub case: Vec<String>,
    /// Take pictures of ScummVM targets that do not ask for them
    #[arg(long)]
    pub screenshots: bool,
}

/// Targets ready for a plan, and where their files are on this machine.
#[derive(Debug, Clone, Default)]
pub struct Prepared {
    /// The target file, as an absolute path.
    pub file: PathBuf,
    pub targets: Vec<PlannedTarget>,
    /// Whether the filters left out any of the file's targets or cases.
    pub is_filtered: bool,
    /// By target id. A folder that is not on this machine is not among them.
    pub folders: HashMap<String, PathBuf>,
    /// The content of each of those folders, by the target's data digest.
    pub trees: HashMap<Digest, Tree>,
    /// The expected files and reference pictures of the chosen cases, each once.
    pub attachments: Vec<(Digest, PathBuf)>,
}

impl Selection {
    /// Finds all bad input, and writes nothing but to `cache`. Without a build, a target whose
    /// cases come with the build has none yet.
    pub fn prepare(
        &self,
        build: Option<(&Tree, &Path)>,
        cache: &Path,
    ) -> Result<Prepared, Failure> {
        let mut file = self
            .file
            .read(self.screenshots)
            .map_err(Failure::diagnostic)?;
        let listed = file.targets.len();
        file.select(&self.file.target)
            .map_err(Failure::diagnostic)?;
        let is_filtered = file.targets.len() < listed || !self.case.is_empty();
        let mut resolved = file.resolve().runnable().map_err(Failure::diagnostic)?;
        let mut prepared = Prepared {
            file: file.path,
            is_filtered,
            ..Prepared::default()
        };
        if let Some((tree, root)) = build {
            for registered in &mut resolved.targets {
                prepared.take_from_build(registered, tree, root)?;
            }
        }
        let targets = resolved.targets.iter().map(|it| it.target.clone());
        let chosen = select_cases(targets.collect(), &self.case).map_err(Failure::diagnostic)?;

        let mut hashes = HashCache::open(cache);
        let mut snapshots = HashMap::new();
        let mut attachments = BTreeMap::new();
        for mut planned in chosen {
            let target = &mut planned.target;
            let registered = resolved.targets.iter().find(|it| it.target.id == target.id);
            let registered = registered.expect("the chosen targets are among the resolved ones");
            let compiled = sources::compile(registered)?;
            if let Some(mistake) = references::check(registered).into_iter().next() {
                return Err(Failure::diagnostic(mistake));
            }
            let paths: HashMap<_, _> = registered.attachments.iter().cloned().collect();
            for case in &mut target.cases {
                case.file = compiled.movie_of(&case.name);
                attachments.extend(
                    case.attachments()
                        .map(|it| (it.digest, paths[&it.digest].clone())),
                );
            }
            if let Some(folder) = registered.folder.as_ref().filter(|_| registered.found) {
                if !snapshots.contains_key(folder) {
                    let tree = snapshot(folder, &mut hashes).map_err(Failure::input)?;
                    snapshots.insert(folder.clone(), tree);
                }
                let (folder, tree) =
                    compiled.stage(folder, &snapshots[folder], cache, &mut hashes)?;
                let digest = tree.digest();
                if let Some(given) = target
                    .data
                    .digest
                    .replace(digest)
                    .filter(|&it| it != digest)
                {
                    return Err(Failure::usage(format!(
                        "target {:?}: the digest of {folder:?} is {digest}, but the target file says {given}; \
                         restore the data, or correct `digest`",
                        target.id
                    )));
                }
                prepared.folders.insert(target.id.clone(), folder);
                prepared.trees.insert(digest, tree);
            }
            // Without its folder, nobody knows which cases a target's patterns would give.
            planned.filtered |= target.data.digest.is_none() && !target.cases.is_empty();
            prepared.targets.push(planned);
        }
        if let Err(error) = hashes.save() {
            tracing::debug!("cannot save the digests of files: {error}");
        }
        prepared.attachments = attachments.into_iter().collect();
        warn(&resolved.mistakes, &prepared.targets);
        Ok(prepared)
    }
}

impl Prepared {
    fn take_from_build(
        &mut self,
        registered: &mut Registered,
        build: &Tree,
        root: &Path,
    ) -> Result<(), Failure> {
        let target = &mut registered.target;
        let tree = fill_from_build(target, build).map_err(Failure::input)?;
        if let (Some(tree), DataHome::Build { folder, .. }) = (tree, &target.data.home) {
            self.folders.insert(target.id.clone(), root.join(folder));
            self.trees.insert(tree.digest(), tree);
        }
        Ok(())
    }
}

fn warn(mistakes: &[Mistake], chosen: &[PlannedTarget]) {
    let is_chosen = |mistake: &&Mistake| {
        chosen
            .iter()
            .any(|it| Some(&*it.target.id) == mistake.target())
    };
    let mistakes: Vec<_> = mistakes.iter().filter(is_chosen).collect();
    mistakes.iter().take(MAX_WARNINGS).for_each(super::warn);
    if let more @ 1.. = mistakes.len().saturating_sub(MAX_WARNINGS) {
        super::warn(format_args!(
            "and {more} more, which `framelab targets check` lists"
        ));
    }
}
