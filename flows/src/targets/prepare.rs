//! Getting the chosen targets ready to run.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use framelab_model::{BuildKind, DataHome, Digest, Driver, PlannedTarget, Tree};
use framelab_targets::{
    HashCache, Mistake, Registered, TargetFile, fill_from_build, select_cases, snapshot,
};

use framelab_worker::{Browser, EngineData, LocalBuild, Places};

use super::{Selection, references, sources};
use crate::{Context, Error, Event, Refusal, Result};

/// More warnings than this are left to `targets check`.
const MAX_WARNINGS: usize = 5;

/// Targets ready for a plan, and where their files are on this machine.
#[derive(Debug, Clone, Default)]
pub(crate) struct Prepared {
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
    /// Finds all bad input, and writes nothing but to the cache. Without a build, a target whose
    /// cases come with the build has none yet.
    pub(crate) fn prepare(
        &self,
        build: Option<&LocalBuild>,
        context: &Context,
    ) -> Result<Prepared> {
        let cache = &context.cache;
        let mut file = self.read()?;
        for warning in &file.warnings {
            context.notify(Event::InputWarning(&warning.to_string()));
        }
        if self.is_for_fleet {
            file.take_from_builds();
        }
        if let Some((build, folder)) = build.zip(file.engine_data.clone()) {
            lend_data(&mut file, build, &folder);
        }
        let listed = file.targets.len();
        file.select(&self.targets)?;
        let is_filtered = file.targets.len() < listed || !self.cases.is_empty();
        let mut resolved = file.resolve().runnable()?;
        let mut prepared = Prepared {
            file: file.path,
            is_filtered,
            ..Prepared::default()
        };
        if let Some(build) = build {
            for registered in &mut resolved.targets {
                prepared.take_from_build(registered, &build.tree, &build.root)?;
            }
        }
        let targets = resolved.targets.iter().map(|it| it.target.clone());
        let chosen = select_cases(targets.collect(), &self.cases)?;

        let mut hashes = HashCache::open(cache);
        let mut snapshots = HashMap::new();
        let (mut attachments, mut browser_version) = (BTreeMap::new(), None);
        for mut planned in chosen {
            let target = &mut planned.target;
            let registered = resolved.targets.iter().find(|it| it.target.id == target.id);
            let registered = registered.expect("the chosen targets are among the resolved ones");
            if let Some(version @ None) = target.browser.as_mut().map(|it| &mut it.version) {
                if browser_version.is_none() {
                    let found = Browser::find().and_then(|it| it.version());
                    let why = "cannot tell which version of the browser to run with; `browser.version` can name one";
                    browser_version =
                        Some(found.map_err(|error| Error::input(error).context(why))?);
                }
                version.clone_from(&browser_version);
            }
            let compiled = sources::compile(registered)?;
            if let Some(mistake) = references::check(registered).into_iter().next() {
                return Err(Error::from(mistake));
            }
            let paths: HashMap<_, _> = registered.attachments.iter().cloned().collect();
            for case in &mut target.cases {
                let source = case.file.as_ref().unwrap_or(&case.name);
                case.file = compiled.movie_of(source).or(case.file.take());
                attachments.extend(
                    case.attachments()
                        .map(|it| (it.digest, paths[&it.digest].clone())),
                );
            }
            if let Some(folder) = registered.folder.as_ref().filter(|_| registered.found) {
                if !snapshots.contains_key(folder) {
                    let tree = snapshot(folder, &mut hashes).map_err(Error::input)?;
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
                    return Err(Refusal::WrongDigest {
                        target: target.id.clone(),
                        folder,
                        digest,
                        given,
                    }
                    .into());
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
        warn(&resolved.mistakes, &prepared.targets, context);
        Ok(prepared)
    }
}

impl Prepared {
    /// Where a worker finds these targets and a build.
    pub(crate) fn places(&self, build: &LocalBuild) -> Places {
        Places {
            build_root: build.root.clone(),
            folders: self.folders.clone(),
        }
    }

    fn take_from_build(
        &mut self,
        registered: &mut Registered,
        build: &Tree,
        root: &Path,
    ) -> Result<()> {
        let target = &mut registered.target;
        let tree = fill_from_build(target, build).map_err(Error::input)?;
        if let (Some(tree), DataHome::Build { folder, .. }) = (tree, &target.data.home) {
            self.folders.insert(target.id.clone(), root.join(folder));
            self.trees.insert(tree.digest(), tree);
        }
        Ok(())
    }
}

/// Points ScummVM to a folder of fonts and data files, unless its build has them.
fn lend_data(file: &mut TargetFile, build: &LocalBuild, folder: &Path) {
    if build.build.kind == BuildKind::Builtin
        || EngineData::find(&build.program()).missing().is_empty()
    {
        return;
    }
    for declared in &mut file.targets {
        // As an argument, since 2.7.0 passes over the setting where a launcher gives one.
        if matches!(declared.target.driver, Driver::Scummvm(_)) {
            let flag = format!("--extrapath={}", folder.display());
            declared.target.args.insert(0, flag);
        }
    }
}

fn warn(mistakes: &[Mistake], chosen: &[PlannedTarget], context: &Context) {
    let is_chosen = |mistake: &&Mistake| {
        chosen
            .iter()
            .any(|it| Some(&*it.target.id) == mistake.target())
    };
    let mistakes: Vec<_> = mistakes.iter().filter(is_chosen).collect();
    for mistake in mistakes.iter().take(MAX_WARNINGS) {
        context.notify(Event::InputWarning(&mistake.to_string()));
    }
    if let more @ 1.. = mistakes.len().saturating_sub(MAX_WARNINGS) {
        let rest = format!("and {more} more, which `framelab targets check` lists");
        context.notify(Event::InputWarning(&rest));
    }
}
