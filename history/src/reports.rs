//! Stored verdicts as reports.

use framelab_model::{
    CaseKey, CaseReport, Comparison, Note, Outcome, Output, RunId, RunReport, Verdict,
};
use rusqlite::Connection;

use crate::cases::CaseRow;
use crate::sql::{Columns, Db};
use crate::verdicts::VerdictRow;
use crate::{
    Error, Lab, Result, backtraces, costs, inspection, outputs, quarantine, reviews, runs,
};

pub(crate) fn whole(lab: &Lab, run: RunId) -> Result<RunReport> {
    lab.read(|db| {
        let mut summary = runs::summary(db, run)?;
        summary.counts.slowdown = costs::slowdown(db, run)?;
        summary.counts.sandboxes = crate::sandboxes::of_run(db, run)?;
        let cases = CaseRow::of_run(db, run)?
            .iter()
            .map(|case| case_report(db, run, case))
            .collect::<Result<_>>()?;
        Ok(RunReport {
            summary,
            against: None,
            cases,
        })
    })
}

pub(crate) fn by_key(lab: &Lab, run: RunId, key: &CaseKey) -> Result<CaseReport> {
    lab.read(|db| case_report(db, run, &CaseRow::by_key(db, key)?))
}

pub(crate) fn case_report(db: &Connection, run: RunId, case: &CaseRow) -> Result<CaseReport> {
    let row = VerdictRow::get(db, run, case.id)?
        .ok_or_else(|| Error::NotFound(format!("run {run} has no case {}", case.key)))?;
    let mut report = match row.output_id {
        Some(id) => unjudged(db, run, case, &*outputs::load(db, id)?)?,
        None => unjudged(db, run, case, &Output::bare(Outcome::NotRun))?,
    };
    report.verdict = row.verdict;
    report.set_notes(Note::from_bits(row.notes));
    report.baseline = row.baseline;
    report.frames_baseline = row.frames_baseline;
    if let Some(baseline) = row.baseline {
        report.baseline_outcome = VerdictRow::get(db, baseline, case.id)?.map(|row| row.outcome);
    }
    if let Some(id) = row.comparison_id {
        report.set_comparison(comparison(db, Some(id))?);
    }
    if let Some((output, comparison)) = row.output_id.zip(row.comparison_id) {
        report.comparison.engine_changes =
            inspection::words(db, output, comparison)?.unwrap_or_default();
    }
    if let Some(id) = row.quarantine_id {
        report.comparison.quarantine = quarantine::by_id(db, id)?;
    }
    // Only a complete play is returned to, and the search for one reads the case's history.
    let is_cut_short = matches!(row.outcome, Outcome::Crashed | Outcome::TimedOut);
    if let Some(change) = row.change_id.filter(|_| !is_cut_short) {
        report.comparison.returns_to = returns_to(db, run, change)?;
    }
    let sql = "SELECT digest, news, title, severity FROM changes WHERE id = ?";
    let change = db.first(sql, [row.change_id], |row| {
        Ok((row.digest(0)?, row.get(1)?, row.get(2)?, row.get(3)?))
    })?;
    if let Some((id, true, title, severity)) = change {
        (report.news, report.change, report.group, report.severity) =
            (true, Some(id), Some(title), severity);
        report.review = reviews::in_force(db, id)?;
        report.suspects = crate::diagnose::suspects(db, run, &row)?;
    }
    Ok(report)
}

/// A verdict's stored comparison. One in which nothing differs has no id.
pub(crate) fn comparison(db: &Connection, id: Option<i64>) -> Result<Comparison> {
    let sql = "SELECT packed FROM comparisons WHERE id = ?";
    Ok(db
        .first(sql, [id], |row| row.unpack(0))?
        .unwrap_or_default())
}

/// The baseline of the latest change that left the output at which this one arrives.
fn returns_to(db: &Connection, run: RunId, change_id: i64) -> Result<Option<RunId>> {
    let sql = "SELECT v.baseline FROM changes ours
               CROSS JOIN changes c INDEXED BY changes_by_old ON (c.case_id, c.old) = (ours.case_id, ours.new)
               CROSS JOIN verdicts v ON v.change_id = c.id CROSS JOIN runs r ON r.id = v.run_id
               CROSS JOIN verdicts b ON (b.run_id, b.case_id) = (v.baseline, v.case_id)
               CROSS JOIN outputs o ON o.id = b.output_id
               WHERE ours.id = ?2 AND ours.old != ours.new AND c.old != c.new AND o.complete AND r.id < ?1
                 AND r.is_baseline AND r.series = (SELECT series FROM runs WHERE id = ?1)
               ORDER BY c.id DESC";
    db.first(sql, (run.0, change_id), |row| row.get(0).map(RunId))
}

/// What a case did in a run, before it is compared with anything.
pub(crate) fn unjudged(
    db: &Connection,
    run: RunId,
    case: &CaseRow,
    output: &Output,
) -> Result<CaseReport> {
    let sql =
        "SELECT count(*), coalesce(min(millis), 0) FROM results WHERE (run_id, case_id) = (?, ?)";
    let (attempts, millis) = db
        .first(sql, (run.0, case.id), |row| <(u32, u32)>::try_from(row))?
        .unwrap_or_default();
    Ok(CaseReport {
        target: case.key.target.clone(),
        case: case.key.case.clone(),
        name: case.display.clone(),
        outcome: output.outcome,
        verdict: Verdict::NotRun,
        baseline: None,
        baseline_outcome: None,
        frames_baseline: None,
        frames: output.frames.len() as u64,
        comparison: Comparison {
            play: output.play_report(),
            cost: costs::of_case(db, run, case.id)?,
            backtrace: backtraces::of_case(db, run, case.id, output)?,
            ..Comparison::default()
        },
        log_errors: output.errors.clone(),
        news: false,
        exact: true,
        notes: Vec::new(),
        change: None,
        group: None,
        severity: 0,
        suspects: None,
        review: None,
        attempts: if output.outcome.ran() { attempts } else { 0 },
        millis: millis.into(),
        ended: output.ended,
        detail: output.detail.clone(),
        log_tail: output.log_tail.clone(),
        mismatches: output.mismatches.clone(),
        tests: output.tests,
        unexpected: output.unexpected.clone(),
        references: output.references.clone(),
        log: output.log,
        picture: output.frames.last().map(|frame| frame.kept),
    })
}
