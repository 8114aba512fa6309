//! All that a [`Lab`] offers: the way of a run from its plan to its review, and a handle for each
//! other job. The work is done in the modules that these call.

use framelab_model::{
    CaseKey, CaseReport, CaseResult, CompactShard, Decision, Digest, Frame, Origin, Plan, Receipt,
    Rect, Review, RunId, RunReport, RunSummary, Shard, Submission, Target, Threshold,
};

use crate::browse::Browser;
use crate::catalogue::Catalogue;
use crate::diagnose::Diagnosis;
use crate::fleet::Fleet;
use crate::import::Imports;
use crate::results::Source;
use crate::tokens::Tokens;
use crate::upkeep::Upkeep;
use crate::{
    Decided, Lab, Mask, Quarantines, Result, StoredAttempt, compare, masking, masks, plan, reports,
    results, reviews, runs, shards, specs,
};

impl Lab {
    /// The queries behind the dashboard.
    pub fn browse(&self) -> Browser<'_> {
        Browser { lab: self }
    }

    /// The detection catalogue.
    pub fn editions(&self) -> Catalogue<'_> {
        Catalogue { lab: self }
    }

    /// What helps to find a cause: flakes, suspects and recipes.
    pub fn diagnose(&self) -> Diagnosis<'_> {
        Diagnosis { lab: self }
    }

    /// Pushed builds and targets, progress, workers and notices.
    pub fn fleet(&self) -> Fleet<'_> {
        Fleet { lab: self }
    }

    /// ImageDiff's history.
    pub fn imports(&self) -> Imports<'_> {
        Imports { lab: self }
    }

    /// The tokens that people and machines sign in with.
    pub fn access(&self) -> Tokens<'_> {
        Tokens { lab: self }
    }

    /// The cases that are set aside.
    pub fn quarantines(&self) -> Quarantines<'_> {
        Quarantines { lab: self }
    }

    /// Checking, trimming and copying the lab.
    pub fn upkeep(&self) -> Upkeep<'_> {
        Upkeep { lab: self }
    }

    /// Records a run in which every case is `not_run`, and gives its number. A plan whose key
    /// the lab knows gives the run that was made for it.
    pub fn plan(&self, plan: &Plan) -> Result<RunId> {
        plan::plan(self, plan)
    }

    /// The cases that no engine has run yet, with their baselines as they stand now: those of one
    /// shard, or of the whole run.
    pub fn shard(&self, run: RunId, number: Option<u32>) -> Result<Shard> {
        shards::shard(self, run, number)
    }

    /// As [`Lab::shard`], with one digest in place of each baseline's frames.
    pub fn compact_shard(&self, run: RunId, number: Option<u32>) -> Result<CompactShard> {
        shards::compact_shard(self, run, number)
    }

    /// As [`Lab::compact_shard`], with the cases that have a result too.
    pub fn whole_shard(&self, run: RunId, number: Option<u32>) -> Result<CompactShard> {
        shards::whole_shard(self, run, number)
    }

    /// The frames for which a digest in a run's [`CompactShard`] stands.
    pub fn pictures(&self, run: RunId, track: Digest) -> Result<Vec<Frame>> {
        shards::pictures(self, run, track)
    }

    /// Records and judges a result whose blobs the lab has. The first result for an attempt stands,
    /// unless it only said that the case could not be run.
    ///
    /// The caller is trusted with further attempts. What a worker sends goes to
    /// [`Lab::hand_in_as_worker`].
    pub fn hand_in(&self, result: &CaseResult) -> Result<Receipt> {
        results::take_in(self, &result.clone().into(), Source::Owner)
    }

    /// As [`Lab::hand_in`], but an attempt that no receipt asked for is refused: it could turn
    /// news into a known flake.
    pub fn hand_in_as_worker(&self, result: &CaseResult) -> Result<Receipt> {
        self.submit(&result.clone().into())
    }

    /// As [`Lab::hand_in_as_worker`], with what else the worker knows of the attempt.
    pub fn submit(&self, submission: &Submission) -> Result<Receipt> {
        results::take_in(self, submission, Source::Worker)
    }

    /// Every attempt at a case in a run.
    pub fn attempts(&self, run: RunId, key: &CaseKey) -> Result<Vec<StoredAttempt>> {
        results::attempts(self, run, key)
    }

    /// A run without its cases. It costs the same for any size of run.
    pub fn summary(&self, run: RunId) -> Result<RunSummary> {
        self.read(|db| runs::summary(db, run))
    }

    /// The newest runs, newest first, of one series or of all.
    pub fn latest_runs(&self, series: Option<&str>, most: u32) -> Result<Vec<RunSummary>> {
        runs::latest_runs(self, series, most)
    }

    /// The run that a person means: by its number, `latest`, its label, the start of its commit, or
    /// the number of an imported build, as `build 7` where a run has that number.
    /// Of several with one label or commit it is the newest that ran all of its list, if any did.
    pub fn find_run(&self, text: &str) -> Result<RunId> {
        runs::find_run(self, text)
    }

    /// Where a run on one machine found its files.
    pub fn origin(&self, run: RunId) -> Result<Origin> {
        runs::origin(self, run)
    }

    /// The runs that may be a run's baselines, nearest first.
    pub fn ancestors(&self, run: RunId) -> Result<Vec<RunId>> {
        runs::ancestors_of(self, run)
    }

    /// The targets of a run, as they were planned.
    pub fn targets_of(&self, run: RunId) -> Result<Vec<Target>> {
        specs::of_run(self, run)
    }

    /// A run with all its cases, each against its own baseline.
    pub fn report(&self, run: RunId) -> Result<RunReport> {
        reports::whole(self, run)
    }

    /// One case of a run, against its own baseline.
    pub fn case_report(&self, run: RunId, key: &CaseKey) -> Result<CaseReport> {
        reports::by_key(self, run, key)
    }

    /// The run `new` with the run `old` as every case's baseline.
    pub fn compare(&self, old: RunId, new: RunId) -> Result<RunReport> {
        compare::compare(self, old, new)
    }

    /// [`Lab::compare`], with only one case in the report.
    pub fn compare_only(&self, old: RunId, new: RunId, key: &CaseKey) -> Result<RunReport> {
        compare::compare_only(self, old, new, key)
    }

    /// One case of [`Lab::compare`].
    pub fn compare_case(&self, old: RunId, new: RunId, key: &CaseKey) -> Result<CaseReport> {
        compare::compare_by_key(self, old, new, key)
    }

    /// Decides some changes, all or none. [`Decision::Undecided`] takes a decision back.
    pub fn review(&self, ids: &[Digest], decision: Decision, by: &str, note: &str) -> Result<()> {
        reviews::review(self, ids, decision, by, note, None).map(drop)
    }

    /// A number that rises with every review. Whoever shows changes reads it first.
    pub fn review_mark(&self) -> Result<u32> {
        self.read(reviews::mark)
    }

    /// As [`Lab::review`], unless one of the changes that were `shown` has been reviewed since the mark `seen`.
    pub fn review_as_seen(
        &self,
        ids: &[Digest],
        (decision, by, note): (Decision, &str, &str),
        shown: &[Digest],
        seen: u32,
    ) -> Result<Decided> {
        reviews::review(self, ids, decision, by, note, Some((shown, seen)))
    }

    /// Every review of a change, oldest first.
    pub fn reviews(&self, change: Digest) -> Result<Vec<Review>> {
        self.read(|db| reviews::all_of(db, change))
    }

    /// Masks a rectangle in one case, or in all of a target, and gives the mask's id.
    pub fn add_mask(
        &self,
        target: &str,
        case: Option<&str>,
        rect: Rect,
        by: &str,
        note: &str,
    ) -> Result<u32> {
        masking::add(self, target, case, rect, by, note)
    }

    /// Lifts a mask. Verdicts that rested on pixels dropped under it are then not exact.
    pub fn remove_mask(&self, id: u32, by: &str) -> Result<()> {
        masking::remove(self, id, by)
    }

    /// The threshold by which a case of a run is judged, with the masks that reviewers drew.
    pub fn threshold(&self, run: RunId, key: &CaseKey) -> Result<Threshold> {
        masking::threshold(self, run, key)
    }

    /// The masks in force on a target and on its cases, oldest first.
    pub fn masks(&self, target: &str) -> Result<Vec<Mask>> {
        masks::of_target(self, target)
    }
}
