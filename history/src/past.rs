//! A case's earlier results, by their ids.

use std::borrow::Cow;
use std::collections::HashSet;
use std::iter;

use framelab_judge::baseline::{Past, Standing};
use framelab_model::{Decision, Frame, RunId, Trace, Verdict};
use rusqlite::Connection;

use crate::context::RunContext;
use crate::outputs::Loader;
use crate::runs::RunRow;
use crate::sql::codes::FLAKY;
use crate::sql::{Columns, Db};
use crate::verdicts::VerdictRow;
use crate::{Result, outputs, tracks};

/// Only so many of a case's flaky results are searched for known variants.
const MAX_FLAKES: u32 = 50;
/// Where no chain is on record, only so many quiet results that are not complete are looked at.
const MAX_QUIET_RESULTS: usize = 100;

/// A case's result in a run that really ran it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ResultRow {
    pub run: RunId,
    /// Ids of outputs, the usual one first; but in a rejected flake, the one that was rejected.
    pub variants: Vec<i64>,
    /// The first of them that is a complete play.
    pub complete: Option<i64>,
    pub standing: Standing,
    pub is_rejected_flake: bool,
    pub is_quarantined: bool,
}

impl ResultRow {
    pub fn get(db: &Connection, run: RunId, case_id: i64) -> Result<Option<Self>> {
        Ok(Self::with_chain(db, run, case_id)?.map(|(result, _)| result))
    }

    /// With the chain that it was itself compared with, where that is on record.
    fn with_chain(
        db: &Connection,
        run: RunId,
        case_id: i64,
    ) -> Result<Option<(Self, Option<Vec<RunId>>)>> {
        let row = VerdictRow::get(db, run, case_id)?.filter(|row| row.outcome.ran());
        let Some((shown, row)) = row.and_then(|row| Some((row.output_id?, row))) else {
            return Ok(None);
        };
        let decision = match row.change_id {
            Some(id) => {
                let sql = "SELECT decision FROM changes WHERE id = ? AND news";
                db.first(sql, [id], |row| row.word::<Decision>(0))?
            }
            None => None,
        };
        let is_flaky = row.verdict == Verdict::Flaky;
        let is_rejected_flake = is_flaky && decision == Some(Decision::Rejected);
        let variants: Vec<(i64, bool)> = if is_flaky {
            // Of variants that came equally often, the one that was news is not the usual one.
            let sql = "SELECT o.id, o.complete FROM results r JOIN outputs o ON o.id = r.output_id
                       WHERE r.run_id = ?1 AND r.case_id = ?2 GROUP BY o.id
                       ORDER BY ?4 AND o.id = ?3 DESC, count(*) DESC, o.id = ?3, min(r.attempt)";
            let params = (run.0, case_id, shown, is_rejected_flake);
            db.all(sql, params, |row| row.try_into())?
        } else {
            let sql = "SELECT id, complete FROM outputs WHERE id = ?";
            db.all(sql, [shown], |row| row.try_into())?
        };
        let result = Self {
            run,
            complete: variants.iter().find(|(_, it)| *it).map(|&(id, _)| id),
            variants: variants.into_iter().map(|(id, _)| id).collect(),
            standing: match decision {
                None => Standing::Quiet,
                Some(Decision::Approved) => Standing::Approved,
                Some(Decision::Rejected | Decision::Undecided) => Standing::Reported,
            },
            is_rejected_flake,
            is_quarantined: row.quarantine_id.is_some(),
        };
        Ok((!result.variants.is_empty()).then_some((result, row.chain)))
    }

    pub fn load(&self, db: &Connection, loader: &mut Loader) -> Result<Past> {
        let variants = self.variants.iter().map(|&id| loader.load(db, id));
        Ok(Past {
            run: self.run,
            variants: variants.collect::<Result<_>>()?,
        })
    }
}

/// The results among which `judge` chooses a case's chain: nearest first, up to a complete play.
/// A rejected flake is no baseline, nor is a result in quarantine.
pub(crate) fn candidates(
    context: &RunContext<'_>,
    ancestors: &[RunId],
    case_id: i64,
) -> Result<Vec<ResultRow>> {
    let db = context.db;
    let (mut found, mut quiet) = (Vec::<ResultRow>::new(), 0);
    let (mut left, mut at) = (Cow::Borrowed(ancestors), 0);
    while let Some(&run) = left.get(at) {
        at += 1;
        let result = ResultRow::with_chain(db, run, case_id)?;
        let Some((result, chain)) =
            result.filter(|(it, _)| !it.is_rejected_flake && !it.is_quarantined)
        else {
            if at == 1 && found.is_empty() && is_first(db, context.run.id, case_id)? {
                break;
            }
            continue;
        };
        if result.complete.is_some() {
            found.push(result);
            break;
        }
        // Real target lists hold hundreds of cases that do not play to their end. For those, a
        // search of the history would be longer in every run.
        if let (Cow::Borrowed(_), Some(chain)) = (&left, chain)
            && let Some(rest) = not_searched(context, (run, case_id), chain, &left[at..])?
        {
            (left, at) = (Cow::Owned(rest), 0);
        }
        let is_quiet = result.standing == Standing::Quiet;
        let is_repeat = found.iter().any(|it| it.variants == result.variants);
        if !is_quiet || !is_repeat && quiet < MAX_QUIET_RESULTS {
            quiet += usize::from(is_quiet);
            found.push(result);
        }
    }
    Ok(found)
}

/// Of `rest`, the runs in a result's chain and those that were not its ancestors. None if `gc`
/// has taken some of the chain, which must then be found anew.
fn not_searched(
    context: &RunContext<'_>,
    (run, case_id): (RunId, i64),
    chain: Vec<RunId>,
    rest: &[RunId],
) -> Result<Option<Vec<RunId>>> {
    for &link in &chain {
        if VerdictRow::get(context.db, link, case_id)?.is_none() {
            return Ok(None);
        }
    }
    let ancestry = &context.lab.caches().ancestry;
    let searched = ancestry.ancestors(context.db, &RunRow::by_id(context.db, run)?)?;
    if *searched == *rest {
        return Ok(Some(chain));
    }
    // In a long history, each run's list of commits ends a little sooner than the last one's.
    if searched.starts_with(rest) {
        return Ok(Some(
            rest.iter()
                .copied()
                .filter(|it| chain.contains(it))
                .collect(),
        ));
    }
    let searched: HashSet<&RunId> = searched.iter().filter(|it| !chain.contains(it)).collect();
    let rest = rest.iter().filter(|run| !searched.contains(run));
    Ok(Some(rest.copied().collect()))
}

/// Whether a case has produced nothing outside one run, and so has no baseline to look for.
fn is_first(db: &Connection, run: RunId, case_id: i64) -> Result<bool> {
    db.value(
        "SELECT NOT EXISTS (SELECT 1 FROM outputs WHERE case_id = ?1 AND first_run != ?2)
                AND (SELECT max(id) FROM runs) = ?2",
        (case_id, run.0),
    )
}

/// The ancestors' results in which attempts at a case disagreed, nearest first.
pub(crate) fn flakes(db: &Connection, ancestors: &[RunId], case_id: i64) -> Result<Vec<ResultRow>> {
    let sql = &format!("SELECT run_id FROM verdicts v INDEXED BY verdicts_flaky WHERE case_id = ? AND verdict = {FLAKY} AND quarantine_id IS NULL
               AND EXISTS (SELECT 1 FROM results r WHERE (r.run_id, r.case_id) = (v.run_id, v.case_id) AND attempt > 1)");
    let runs = db.all(sql, [case_id], |row| row.get(0).map(RunId))?;
    if runs.is_empty() {
        return Ok(Vec::new());
    }
    let runs: HashSet<RunId> = runs.into_iter().collect();
    let ours = ancestors.iter().filter(|run| runs.contains(run));
    ours.take(MAX_FLAKES as usize)
        .filter_map(|&run| ResultRow::get(db, run, case_id).transpose())
        .collect()
}

/// What a worker holds a case's frames and traces to: of each, the one that the nearest result kept.
#[derive(Default)]
pub(crate) struct Kept {
    /// A stored track, if that is all the frames; otherwise they are in `frames`.
    pub track: Option<i64>,
    pub frames: Vec<Frame>,
    pub traces: Vec<Trace>,
}

impl Kept {
    pub fn of(context: &RunContext<'_>, case_id: i64) -> Result<Self> {
        let db = context.db;
        let results = candidates(context, &context.ancestors, case_id)?;
        let ids = results
            .iter()
            .map(|it| it.complete.unwrap_or(it.variants[0]));
        let mut kept = Self::default();
        let mut tracks = Vec::new();
        for id in ids {
            let (mut output, track) = outputs::without_frames(db, id)?;
            output
                .traces
                .retain(|it| kept.traces.iter().all(|nearer| nearer.name != it.name));
            kept.traces.extend(output.traces);
            tracks.extend(track.filter(|track| !tracks.contains(track)));
        }
        if tracks.len() < 2 {
            kept.track = tracks.pop();
            return Ok(kept);
        }
        let mut names = HashSet::new();
        for track in tracks {
            let frames = tracks::load(db, track)?;
            // Most plays that end early have drawn the start of a longer one.
            let is_start = iter::zip(&kept.frames, &frames)
                .all(|(a, b)| (&a.name, a.kept) == (&b.name, b.kept));
            if frames.len() >= kept.frames.len() {
                kept.track = is_start.then_some(track);
            } else if !frames.iter().all(|frame| names.contains(&frame.name)) {
                kept.track = None;
            }
            kept.frames.extend(
                frames
                    .into_iter()
                    .filter(|frame| names.insert(frame.name.clone())),
            );
        }
        if kept.track.is_some() {
            kept.frames.clear();
        }
        Ok(kept)
    }

    pub fn with_frames(mut self, db: &Connection) -> Result<Self> {
        if let Some(track) = self.track.take() {
            self.frames = tracks::load(db, track)?;
        }
        Ok(self)
    }
}
