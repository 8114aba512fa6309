//! Gathers what `judge` needs for one case of one run, and stores what it decides.

use std::sync::Arc;

use framelab_judge::attempts::{self, Attempt};
use framelab_judge::baseline::{Baseline, Past};
use framelab_judge::transition::Transition;
use framelab_judge::{Rules, rank};
use framelab_model::{Comparison, Note, Outcome, Output, RunId, Threshold, Verdict};
use rusqlite::Connection;

use crate::cases::CaseRow;
use crate::outputs::Loader;
use crate::past::{self, VerdictRow};
use crate::runs::RunRow;
use crate::specs::{self, Spec};
use crate::sql::{self, Db};
use crate::{Error, Lab, Result, changes, masks};

/// One run, ready to have its cases judged within a transaction.
pub(crate) struct Bench<'a> {
    pub lab: &'a Lab,
    pub db: &'a Connection,
    pub run: RunRow,
    pub ancestors: Arc<[RunId]>,
}

/// A verdict with all that is stored or shown of it.
pub(crate) struct Judged {
    pub verdict: Verdict,
    pub output_id: Option<i64>,
    pub output: Arc<Output>,
    pub attempts: Vec<Attempt>,
    pub baseline: Option<Baseline>,
    pub comparison: Comparison,
    pub notes: Vec<Note>,
    pub news: bool,
    pub in_doubt: bool,
    /// None where the case has made no step.
    pub transition: Option<Transition>,
}

impl Judged {
    /// A case that has left its target since `last`.
    pub fn removed(last: Past) -> Self {
        Self {
            verdict: Verdict::Removed,
            output_id: None,
            output: Arc::new(Output::bare(Outcome::NotRun)),
            attempts: Vec::new(),
            comparison: Comparison::default(),
            notes: Vec::new(),
            news: true,
            in_doubt: false,
            transition: Some(Transition::removal(&last.variants[0])),
            baseline: Some(Baseline::only(last)),
        }
    }

    pub fn title(&self) -> String {
        rank::group(self.verdict, &self.comparison, &self.output)
    }

    pub fn severity(&self) -> u32 {
        rank::severity(self.verdict, &self.comparison, self.output.outcome)
    }
}

impl<'a> Bench<'a> {
    pub fn new(lab: &'a Lab, db: &'a Connection, run: RunId) -> Result<Self> {
        let run = RunRow::by_id(db, run)?;
        let ancestors = lab.caches().lineages.ancestors(db, &run)?;
        Ok(Self {
            lab,
            db,
            run,
            ancestors,
        })
    }

    pub fn spec(&self, case: &CaseRow) -> Result<Arc<Spec>> {
        let spec = self
            .lab
            .caches()
            .specs
            .of(self.db, self.run.id, case.target_id)?;
        spec.filter(|spec| spec.case(&case.key.case).is_some())
            .ok_or_else(|| Error::NotFound(format!("run {} has no case {}", self.run.id, case.key)))
    }

    /// The target file's threshold for a case, with the masks that reviewers drew.
    pub fn threshold(&self, case: &CaseRow) -> Result<Threshold> {
        let spec = self.spec(case)?;
        let own = spec
            .case(&case.key.case)
            .and_then(|case| case.threshold.as_ref());
        let mut threshold = own.unwrap_or(&spec.target.threshold).clone();
        threshold.masks.extend(masks::in_force(self.db, case)?);
        Ok(threshold)
    }

    pub fn baseline(&self, loader: &mut Loader, case: &CaseRow) -> Result<Option<Baseline>> {
        let lineages = &self.lab.caches().lineages;
        let (run, ancestors) = (self.run.id, &self.ancestors);
        past::baseline(self.db, lineages, loader, run, ancestors, case.id)
    }

    /// Judges a case's attempts against a baseline. None if no engine has run it.
    pub fn weigh(
        &self,
        loader: &mut Loader,
        case: &CaseRow,
        baseline: Option<Baseline>,
        flakes: &[Past],
    ) -> Result<Option<Judged>> {
        let sql = "SELECT output_id, under_load, worker_id IS NULL FROM results WHERE run_id = ? AND case_id = ? ORDER BY attempt";
        let rows = self.db.all(sql, (self.run.id.0, case.id), |row| {
            <(i64, bool, bool)>::try_from(row)
        })?;
        let load = |&(id, under_load, _)| {
            Ok(Attempt {
                output: loader.load(self.db, id)?,
                under_load,
            })
        };
        let attempts = rows.iter().map(load).collect::<Result<Vec<_>>>()?;
        if !attempts
            .first()
            .is_some_and(|attempt| attempt.output.outcome.ran())
        {
            return Ok(None);
        }
        let (spec, threshold) = (self.spec(case)?, self.threshold(case)?);
        let rules = Rules {
            threshold: &threshold,
            traces: &spec.target.traces,
            evidence: self.lab,
        };
        let judgement = attempts::judge(&attempts, baseline.as_ref(), flakes, rules);
        let (verdict, news, in_doubt) = (
            judgement.finding.verdict,
            judgement.news,
            judgement.is_in_doubt(),
        );
        let transition =
            (news || verdict == Verdict::Fixed).then(|| Transition::of(&judgement, &attempts));
        let output = Arc::clone(&attempts[judgement.shown].output);
        let (output_id, _, reused) = rows[judgement.shown];

        let mut comparison = judgement.finding.comparison;
        if let Some((_, played)) = judgement
            .finding
            .against
            .filter(|_| !comparison.frame_changes.is_empty())
        {
            comparison.explanations =
                framelab_frames::explain(&played.frames, &output.frames, &comparison.frame_changes);
        }
        let mut notes = judgement.notes;
        if let Some(baseline) = &baseline
            && let Some(then) =
                self.lab
                    .caches()
                    .specs
                    .of(self.db, baseline.played.run, case.target_id)?
        {
            notes.extend(spec.differences(&then, &case.key.case));
        }
        notes.extend(reused.then_some(Note::Reused));
        let output_id = Some(output_id);
        Ok(Some(Judged {
            verdict,
            output_id,
            output,
            attempts,
            baseline,
            comparison,
            notes,
            news,
            in_doubt,
            transition,
        }))
    }

    /// Judges a planned case against its ancestors, and stores the verdict.
    pub fn judge(&self, case: &CaseRow) -> Result<Option<Judged>> {
        self.judge_with(&mut Loader::default(), case)
    }

    pub fn judge_with(&self, loader: &mut Loader, case: &CaseRow) -> Result<Option<Judged>> {
        let baseline = self.baseline(loader, case)?;
        let flakes = past::flakes(self.db, loader, &self.ancestors, case.id)?;
        let judged = self.weigh(loader, case, baseline, &flakes)?;
        if let Some(judged) = &judged {
            self.store(case, judged)?;
        }
        Ok(judged)
    }

    /// Decides whether a case that the run does not have is `removed`, and stores that.
    pub fn judge_absent(&self, case: &CaseRow) -> Result<()> {
        if !specs::ran_unfiltered(self.db, self.run.id, case.target_id)? {
            return Ok(());
        }
        for &ancestor in self.ancestors.iter() {
            if let Some(last) = past::result(self.db, &mut Loader::default(), ancestor, case.id)? {
                return self.store(case, &Judged::removed(last));
            }
            let was_gone = match VerdictRow::get(self.db, ancestor, case.id)? {
                Some(row) => row.verdict == Verdict::Removed,
                None => specs::ran_unfiltered(self.db, ancestor, case.target_id)?,
            };
            if was_gone {
                break;
            }
        }
        let before = VerdictRow::get(self.db, self.run.id, case.id)?;
        self.db.run(
            "DELETE FROM verdicts WHERE run_id = ? AND case_id = ?",
            (self.run.id.0, case.id),
        )?;
        changes::refresh_all(self.lab, self.db, before.and_then(|row| row.change_id))
    }

    fn store(&self, case: &CaseRow, judged: &Judged) -> Result<()> {
        let before = VerdictRow::get(self.db, self.run.id, case.id)?.and_then(|row| row.change_id);
        let differs = judged.comparison != Comparison::default();
        let comparison_id = differs
            .then(|| sql::store_packed(self.db, "comparisons", &judged.comparison))
            .transpose()?;
        let change_id = changes::record(self, case, judged)?;
        let baseline = judged
            .baseline
            .as_ref()
            .map(|baseline| baseline.nearest.run.0);
        let played = judged
            .baseline
            .as_ref()
            .map(|baseline| baseline.played.run.0)
            .filter(|&run| Some(run) != baseline);
        self.db.run(
            "INSERT INTO verdicts (run_id, case_id, verdict, outcome, output_id, baseline, frames_baseline, comparison_id, change_id, notes, in_doubt)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)
             ON CONFLICT DO UPDATE SET (verdict, outcome, output_id, baseline, frames_baseline, comparison_id, change_id, notes, in_doubt)
                 = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
            (
                self.run.id.0,
                case.id,
                judged.verdict.code(),
                judged.output.outcome.code(),
                judged.output_id,
                baseline,
                played,
                comparison_id,
                change_id,
                Note::to_bits(&judged.notes),
                judged.in_doubt,
            ),
        )?;
        let rejected = changes::rejected_of(self.db, case.id)?;
        changes::refresh_all(
            self.lab,
            self.db,
            before.into_iter().chain(change_id).chain(rejected),
        )
    }
}
