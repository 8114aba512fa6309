//! The blobs that builds, targets and runs are made of.

use std::collections::{BTreeSet, HashSet};

use framelab_model::{
    Blob, Build, BuildKind, CaseKey, DataHome, Digest, Origin, RunId, Target, Tree, Verdict,
};

use super::Fleet;
use crate::cases::CaseRow;
use crate::context::RunContext;
use crate::past::Kept;
use crate::{Error, Lab, Result};

/// The blobs of some builds and games.
#[derive(Default)]
pub(crate) struct Inputs {
    pub blobs: HashSet<Blob>,
    /// A sentence for each whose files are unknown.
    pub unlisted: BTreeSet<String>,
}

impl Inputs {
    pub fn add_tree(&mut self, lab: &Lab, tree: Digest, owner: &str) {
        self.blobs.insert(Blob::file(tree));
        match lab.fleet().stored_tree(tree) {
            Ok(tree) => self.blobs.extend(files(&tree)),
            // A run may name any digest as its build.
            Err(Error::Invalid(_)) => {}
            Err(_) => drop(self.unlisted.insert(format!(
                "the list of files of {owner} is lost or damaged; pushing it again mends it"
            ))),
        }
    }
}

impl Fleet<'_> {
    /// Every blob that a worker could need for a run: the build, the data that the lab hands
    /// out, expected files, and the baselines' pictures and traces.
    pub fn needs(&self, run: RunId) -> Result<HashSet<Blob>> {
        let targets = self.lab.targets_of(run)?;
        let trees = targets.iter().filter_map(data_in_lab);
        let mut needs: HashSet<Blob> = targets.iter().flat_map(attachments).collect();
        for tree in trees.chain([self.lab.summary(run)?.build.digest]) {
            // One that was never pushed is reported when it is fetched.
            needs.extend(self.try_blobs_of_tree(tree)?);
        }
        self.lab.read(|db| {
            let context = RunContext::new(self.lab, db, run)?;
            for case in CaseRow::of_run(db, run)? {
                let kept = Kept::of(&context, case.id)?.with_frames(db)?;
                needs.extend(kept.frames.iter().map(|it| Blob::picture(it.kept)));
                needs.extend(kept.traces.iter().map(|it| Blob::file(it.kept)));
            }
            Ok(needs)
        })
    }

    /// The build of a case's baseline, where it is to be played for its cost or looked into. None for a
    /// build that its digest does not vouch for, and for the built-in engine.
    pub fn earlier_build(&self, run: RunId, key: &CaseKey) -> Result<Option<(Build, Origin)>> {
        let case = self.lab.case_report(run, key)?;
        let is_for_cost = case.verdict == Verdict::Same || !case.comparison.cost_changes.is_empty();
        let baseline = match case.frames_baseline.or(case.baseline) {
            Some(old) if self.lab.inspection().awaits_look(old, run, key)? => Some(old),
            _ => case.baseline.filter(|_| is_for_cost),
        };
        let Some(baseline) = baseline else {
            return Ok(None);
        };
        let (build, origin) = (
            self.lab.summary(baseline)?.build,
            self.lab.origin(baseline)?,
        );
        Ok((build.is_reusable() && build.kind != BuildKind::Builtin).then_some((build, origin)))
    }

    /// A build's or a game's list of files, and the files if the lab has the list.
    pub fn blobs_of_tree(&self, tree: Digest) -> Vec<Blob> {
        let stored = self.stored_tree(tree);
        stored
            .iter()
            .flat_map(files)
            .chain([Blob::file(tree)])
            .collect()
    }

    /// As [`Fleet::blobs_of_tree`], but a bucket that fails is an error.
    pub fn try_blobs_of_tree(&self, tree: Digest) -> Result<Vec<Blob>> {
        self.lab
            .blobs()
            .unless_outage(|| Ok(self.blobs_of_tree(tree)))
    }

    pub(super) fn stored_tree(&self, digest: Digest) -> Result<Tree> {
        let bytes = self.lab.blobs().read(Blob::file(digest))?;
        serde_json::from_slice(&bytes)
            .map_err(|_| Error::Invalid(format!("the file {digest} is not a list of files")))
    }

    /// A tree, if every path in it is plain and every file of it is stored.
    pub(super) fn whole_tree(&self, digest: Digest, what: &str) -> Result<Tree> {
        self.expect_stored([Blob::file(digest)], what)?;
        let tree = self.stored_tree(digest)?;
        let paths = tree.files.iter().map(|file| &file.path);
        for path in paths.chain(&tree.empty_folders) {
            Tree::decode_path(path).map_err(|error| Error::Invalid(format!("{what}: {error}")))?;
        }
        self.expect_stored(files(&tree), what)?;
        Ok(tree)
    }

    pub(crate) fn expect_stored(
        &self,
        blobs: impl IntoIterator<Item = Blob>,
        what: &str,
    ) -> Result<()> {
        match self.lab.blobs().first_absent(blobs)? {
            Some(blob) => Err(Error::Invalid(format!(
                "{what} needs the {blob}, which was not uploaded"
            ))),
            None => Ok(()),
        }
    }
}

/// The tree of a target's data, where workers get that from the lab.
pub(super) fn data_in_lab(target: &Target) -> Option<Digest> {
    let is_here = target.data.home == DataHome::Lab;
    target.data.digest.filter(|_| is_here)
}

pub(super) fn attachments(target: &Target) -> impl Iterator<Item = Blob> {
    let attachments = target.cases.iter().flat_map(|case| case.attachments());
    attachments.map(|attachment| Blob::file(attachment.digest))
}

pub(super) fn files(tree: &Tree) -> impl Iterator<Item = Blob> {
    tree.files.iter().map(|file| Blob::file(file.digest))
}
