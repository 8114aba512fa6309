//! Having `judge` decide. This decodes and compares pictures, and touches no database.

use std::collections::HashMap;
use std::sync::Arc;

use framelab_judge::attempts::{self, Attempt};
use framelab_judge::baseline::{Chain, Past, Standing};
use framelab_judge::cost::{self, Measured};
use framelab_judge::transition::Step;
use framelab_judge::{Evidence, Rules, log, rank};
use framelab_model::{
    Comparison, Cost, Explanation, ExplanationKind, Note, Outcome, Output, RunId, Threshold,
    Verdict,
};
use rusqlite::Connection;

use super::snapshot::{AttemptRow, Earlier, Snapshot};
use crate::cases::CaseRow;
use crate::context::RunContext;
use crate::outputs::Loader;
use crate::past::ResultRow;
use crate::specs::Spec;
use crate::sql::Json;
use crate::verdicts::VerdictRow;
use crate::{Lab, Result, costs};

/// A verdict with all that is stored or shown of it.
pub(crate) struct Judged {
    pub verdict: Verdict,
    pub output_id: Option<i64>,
    pub output: Arc<Output>,
    pub attempts: Vec<Attempt>,
    /// The nearest result's run and usual outcome.
    pub baseline: Option<(RunId, Outcome)>,
    pub frames_baseline: Option<RunId>,
    pub comparison: Comparison,
    pub notes: Vec<Note>,
    pub news: bool,
    pub in_doubt: bool,
    /// None where the case has made no step.
    pub step: Option<Step>,
    /// The comparison as it is stored, unless nothing differs.
    pub(super) json: Option<Json>,
    /// For a result that is not complete, the runs of the chain that it passes on.
    pub(super) chain: Option<Vec<RunId>>,
    /// Whether it holds something that no other result does, although it may be `same`.
    pub(super) adds_evidence: bool,
    pub(super) is_measured: bool,
    pub quarantine_id: Option<i64>,
    /// Whether another attempt could make a note on its cost.
    pub is_cost_unsure: bool,
    /// Whether its baseline is that of an earlier try, and not the nearest result.
    pub(super) is_retry: bool,
    /// The stored change that is its news, where it makes no step of its own.
    pub(super) kept_change: Option<i64>,
    /// Changes of format 6 that are this step under another id, each with a run that made it.
    pub(super) released: Vec<(i64, RunId)>,
}

impl Judged {
    /// A case that has left its list since `last`.
    pub fn removed(last: &Past) -> Self {
        Self {
            verdict: Verdict::Removed,
            output_id: None,
            output: Arc::new(Output::bare(Outcome::NotRun)),
            attempts: Vec::new(),
            baseline: Some((last.run, last.variants[0].outcome)),
            frames_baseline: Some(last.run),
            comparison: Comparison::default(),
            notes: Vec::new(),
            news: true,
            in_doubt: false,
            step: Some(Step::removal(&last.variants[0])),
            json: None,
            chain: None,
            adds_evidence: false,
            is_measured: false,
            quarantine_id: None,
            is_cost_unsure: false,
            is_retry: false,
            kept_change: None,
            released: Vec::new(),
        }
    }

    /// Whether it crashes, hangs or gives no output where its baseline did not.
    fn has_stopped_playing(&self) -> bool {
        let before = self.baseline.map_or(Outcome::Ok, |(_, outcome)| outcome);
        [before, Outcome::Failed]
            .into_iter()
            .all(|it| self.output.outcome.is_worse_than(it))
    }

    pub fn title(&self) -> String {
        rank::group(self.verdict, &self.comparison, &self.output)
    }

    pub fn severity(&self) -> u32 {
        rank::severity(self.verdict, &self.comparison, self.output.outcome)
    }

    /// Notes where the data or the settings are not those of the run that it is shown beside.
    pub fn conditions(&self, context: &RunContext<'_>, case: &CaseRow) -> Result<Vec<Note>> {
        let then = self
            .frames_baseline
            .filter(|_| self.verdict != Verdict::Removed);
        let notes = then.map(|run| context.differences(run, case)).transpose()?;
        Ok(notes.flatten().unwrap_or_default())
    }
}

/// An [`Earlier`] with its outputs.
#[derive(Clone, Default)]
struct History {
    results: Vec<(Past, Standing)>,
    flakes: Vec<(Past, Standing)>,
    rejected: Vec<Past>,
    costs: Vec<Vec<Cost>>,
}

impl History {
    fn load(db: &Connection, loader: &mut Loader, earlier: &Earlier) -> Result<Self> {
        let mut history = Self {
            costs: earlier.costs.clone(),
            ..Self::default()
        };
        for row in &earlier.results {
            history.results.push((row.load(db, loader)?, row.standing));
        }
        for row in &earlier.flakes {
            match row.load(db, loader)? {
                past if row.is_rejected_flake => history.rejected.push(past),
                past => history.flakes.push((past, row.standing)),
            }
        }
        Ok(history)
    }

    /// A rejected variant excuses nothing, in whichever flake it came, unless that was approved.
    fn without_rejected(&self, rules: Rules<'_>) -> Self {
        let mut history = self.clone();
        for (past, standing) in history.results.iter_mut().chain(&mut history.flakes) {
            if past.variants.len() > 1 && *standing != Standing::Approved {
                for rejected in &self.rejected {
                    past.drop_rejected(rejected, rules);
                }
            }
        }
        history
    }
}

/// A [`Snapshot`] with its outputs.
pub(crate) struct Inputs {
    rows: Vec<AttemptRow>,
    attempts: Vec<Attempt>,
    costs: Vec<Measured>,
    quarantine_id: Option<i64>,
    history: History,
    before_first_try: Option<History>,
    /// Whether a person chose the one result to compare with.
    is_chosen: bool,
    flake_of_last_try: Option<i64>,
    was_measured: bool,
    threshold: Threshold,
    spec: Arc<Spec>,
}

impl Inputs {
    pub fn load(
        context: &RunContext<'_>,
        case: &CaseRow,
        snapshot: &Snapshot,
        loader: &mut Loader,
    ) -> Result<Self> {
        let db = context.db;
        let first_try = snapshot.before_first_try.as_ref();
        Ok(Self {
            rows: snapshot.attempts.clone(),
            attempts: load_attempts(db, loader, &snapshot.attempts)?,
            costs: snapshot.costs.clone(),
            quarantine_id: snapshot.quarantine_id,
            history: History::load(db, loader, &snapshot.earlier)?,
            before_first_try: first_try
                .map(|it| History::load(db, loader, it))
                .transpose()?,
            is_chosen: false,
            flake_of_last_try: snapshot.flake_of_last_try,
            was_measured: snapshot.was_measured,
            threshold: snapshot.threshold.clone(),
            spec: context.spec(case)?,
        })
    }

    /// A case's attempts with one result for their baseline. None if no engine has run it.
    pub fn against(
        context: &RunContext<'_>,
        case: &CaseRow,
        mut baseline: Option<ResultRow>,
    ) -> Result<Option<Self>> {
        let attempts = AttemptRow::all(context.db, context.run.id, case.id)?;
        if attempts.is_empty() {
            return Ok(None);
        }
        if let Some(row) = &mut baseline
            && std::mem::take(&mut row.is_rejected_flake)
            && row.variants.len() > 1
        {
            row.variants.remove(0);
        }
        let results = Vec::from_iter(baseline);
        let chosen: Vec<_> = results.iter().map(|row| row.run).collect();
        let mut costs = costs::of_attempts(context.db, context.run.id, case.id)?;
        let stored = VerdictRow::get(context.db, context.run.id, case.id)?;
        if stored.and_then(|row| row.baseline) != chosen.first().copied() {
            costs.iter_mut().for_each(|it| it.turn = None);
        }
        let snapshot = Snapshot {
            attempts,
            costs,
            quarantine_id: None,
            earlier: Earlier {
                costs: costs::history(context, case, &chosen)?,
                flakes: results.clone(),
                results,
            },
            before_first_try: None,
            flake_of_last_try: None,
            was_measured: false,
            threshold: context.threshold(case)?,
        };
        let inputs = Self::load(context, case, &snapshot, &mut Loader::default())?;
        Ok(Some(Self {
            is_chosen: true,
            ..inputs
        }))
    }

    /// A bucket that fails gives no verdict: its pictures are not lost, and the call can be made again.
    pub fn evaluate(&self, lab: &Lab) -> Result<Judged> {
        lab.blobs().unless_outage(|| Ok(self.evaluate_with(lab)))
    }

    fn evaluate_with(&self, evidence: &dyn Evidence) -> Judged {
        let assess =
            |history| self.with_cost(self.assess(history, &self.attempts, evidence), history);
        let mut judged = assess(&self.history);
        // A retry cannot turn red to green: it keeps the news of the try before it.
        if let Some(history) = self.before_first_try.as_ref().filter(|_| !judged.news) {
            let as_first = assess(history);
            if as_first.news {
                judged = Judged {
                    chain: judged.chain,
                    adds_evidence: judged.adds_evidence,
                    is_retry: true,
                    ..as_first
                };
            }
        }
        if self.flake_of_last_try.is_some() && !judged.news {
            (judged.verdict, judged.news, judged.in_doubt) = (Verdict::Flaky, true, false);
            (judged.step, judged.kept_change) = (None, self.flake_of_last_try);
            judged.notes.retain(|&note| note != Note::KnownFlake);
        }
        judged.quarantine_id = self.quarantine_id;
        if self.quarantine_id.is_some() && !judged.has_stopped_playing() {
            (judged.news, judged.in_doubt) = (false, false);
            (judged.step, judged.kept_change) = (None, None);
        }
        let shown = self
            .attempts
            .iter()
            .position(|it| Arc::ptr_eq(&it.output, &judged.output));
        let row = self.rows[shown.unwrap_or(0)];
        judged.output_id = Some(row.output_id);
        judged.notes.extend(row.is_reused.then_some(Note::Reused));
        let verdict = judged.verdict;
        let dropped_under = judged.output.dropped_under.as_ref();
        let is_masked =
            dropped_under.is_some_and(|it| !it.masks.is_empty() || !it.time_masks.is_empty());
        judged.is_measured = self.was_measured || is_masked || self.has_differing_pictures(verdict);
        judged.adds_evidence |=
            verdict == Verdict::Same && judged.is_measured && self.has_own_pictures();
        judged.json =
            (judged.comparison != Comparison::default()).then(|| Json::of(&judged.comparison));
        judged
    }

    fn with_cost(&self, mut judged: Judged, history: &History) -> Judged {
        if matches!(judged.verdict, Verdict::Same | Verdict::Changed) && !history.costs.is_empty() {
            let rises = cost::judge(&self.costs, &history.costs, &self.spec.target.cost);
            if !rises.news.is_empty() {
                (judged.verdict, judged.news, judged.in_doubt) = (Verdict::Changed, true, false);
                judged.step = Some(Step::costlier(judged.step, &judged.output, &rises.news));
            }
            (judged.comparison.cost_changes, judged.comparison.cost_notes) =
                (rises.news, rises.notes);
            judged.is_cost_unsure = rises.is_unsure;
        }
        judged
    }

    /// The step that other attempts would make from the baseline of a verdict.
    pub(super) fn step_of(
        &self,
        attempts: &[Attempt],
        like: &Judged,
        evidence: &dyn Evidence,
    ) -> Option<Step> {
        let first_try = self.before_first_try.as_ref().filter(|_| like.is_retry);
        self.assess(first_try.unwrap_or(&self.history), attempts, evidence)
            .step
    }

    fn assess(&self, history: &History, attempts: &[Attempt], evidence: &dyn Evidence) -> Judged {
        let rules = Rules {
            threshold: &self.threshold,
            traces: &self.spec.target.traces,
            evidence,
        };
        let History {
            results, flakes, ..
        } = history.without_rejected(rules);
        let flakes: Vec<Past> = flakes.into_iter().map(|(past, _)| past).collect();
        let chain = match results.first() {
            Some((chosen, _)) if self.is_chosen => Some(Chain::chosen(chosen)),
            _ => Chain::choose(&results, evidence),
        };
        let found = attempts::assess(attempts, chain.as_ref(), &flakes, rules);
        let in_doubt = found.judgement.is_in_doubt();
        let output = Arc::clone(&attempts[found.judgement.shown].output);
        let mut comparison = found.judgement.finding.comparison;
        if comparison.play.is_some() {
            name_cause(&mut comparison);
        } else if comparison.explanations.is_empty() && !comparison.frame_changes.is_empty() {
            let old: Vec<_> = found.old_frames.into_iter().cloned().collect();
            comparison.explanations =
                framelab_frames::explain(&old, &output.frames, &comparison.frame_changes);
        }
        if found.fell_short && found.judgement.finding.verdict == Verdict::Changed {
            // What it lacks is not a matter of timing, whatever the frames before look like.
            comparison
                .explanations
                .retain(|it| it.kind < ExplanationKind::Dropped);
            let text = "It got less than half as far before it was stopped";
            let (kind, text, group) = (ExplanationKind::Dropped, text.into(), text.into());
            comparison
                .explanations
                .push(Explanation { kind, text, group });
        }
        let nearest = chain.as_ref().map(Chain::nearest);
        let played = nearest
            .map(|past| &past.variants[0])
            .filter(|it| it.complete);
        if let Some((old, new)) = played.and_then(|it| it.log).zip(output.log)
            && old != new
            && let Some((old, new)) = evidence.text(old).zip(evidence.text(new))
        {
            comparison.new_warnings = log::new_warnings(&old, &new, &output.errors);
        }
        Judged {
            verdict: found.judgement.finding.verdict,
            output_id: None,
            attempts: attempts.to_vec(),
            baseline: nearest.map(|past| (past.run, past.variants[0].outcome)),
            frames_baseline: found.shown_beside,
            comparison,
            notes: found.judgement.notes,
            news: found.judgement.news,
            in_doubt,
            step: found.step,
            json: None,
            chain: (!output.complete).then(|| chain.iter().flat_map(Chain::runs).collect()),
            adds_evidence: found.is_furthest,
            is_measured: false,
            quarantine_id: None,
            is_cost_unsure: false,
            is_retry: false,
            kept_change: None,
            released: Vec::new(),
            output,
        }
    }

    /// Whether an attempt keeps another picture for a frame than the nearest result that has it.
    fn has_own_pictures(&self) -> bool {
        let nearest_first = self
            .history
            .results
            .iter()
            .flat_map(|(past, _)| &past.variants);
        let mut kept = HashMap::new();
        for frame in nearest_first.flat_map(|output| &output.frames) {
            kept.entry(&frame.name).or_insert(frame.kept);
        }
        // A playthrough's picture is also compared with those of other moments.
        let is_timed = self.attempts[0].output.recording().timeline.is_some();
        let mut frames = self.attempts.iter().flat_map(|it| &it.output.frames);
        frames.any(|frame| {
            is_timed && !kept.contains_key(&frame.name)
                || *kept.entry(&frame.name).or_insert(frame.kept) != frame.kept
        })
    }

    /// Whether any two of the outputs that a verdict looked at have other pictures for one frame.
    fn has_differing_pictures(&self, verdict: Verdict) -> bool {
        let histories = std::iter::once(&self.history).chain(&self.before_first_try);
        let pasts = histories.flat_map(|history| {
            let flakes = history
                .flakes
                .iter()
                .filter(move |_| verdict != Verdict::Same);
            history.results.iter().chain(flakes)
        });
        let earlier = pasts.flat_map(|(past, _)| &past.variants);
        let mut outputs: Vec<_> = self
            .attempts
            .iter()
            .map(|it| &it.output)
            .chain(earlier)
            .collect();
        outputs.dedup_by(|one, other| Arc::ptr_eq(one, other));
        if outputs[0].recording().timeline.is_some() {
            return outputs.iter().any(|it| it.frames != outputs[0].frames);
        }
        let mut pictures = HashMap::new();
        let mut frames = outputs.iter().flat_map(|output| &output.frames);
        outputs.len() > 1
            && frames.any(|frame| {
                let own = (frame.seen, frame.kept);
                *pictures.entry(&frame.name).or_insert(own) != own
            })
    }
}

/// Adds to what is said of a playthrough's pictures how the first that differs does.
fn name_cause(comparison: &mut Comparison) {
    let cause = comparison
        .frame_changes
        .first()
        .and_then(|it| it.cause.as_ref());
    if let (Some(cause), Some(first)) = (cause, comparison.explanations.first_mut())
        && first.kind == ExplanationKind::Redrawn
    {
        first.text += &format!(" ({})", framelab_frames::describe(cause));
    }
}

pub(super) fn load_attempts(
    db: &Connection,
    loader: &mut Loader,
    rows: &[AttemptRow],
) -> Result<Vec<Attempt>> {
    let load = |row: &AttemptRow| {
        Ok(Attempt {
            output: loader.load(db, row.output_id)?,
            under_load: row.under_load,
        })
    };
    rows.iter().map(load).collect()
}
