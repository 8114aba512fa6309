//! Any run against any other. Nothing is stored: the verdicts that count are those by ancestry.

use framelab_model::{
    CaseKey, CaseReport, Counts, Note, Outcome, Output, RunId, RunReport, Verdict,
};

use crate::cases::CaseRow;
use crate::context::RunContext;
use crate::judging::{Inputs, Judged, absent, identity};
use crate::outputs::{self, Loader};
use crate::past::ResultRow;
use crate::runs::RunRow;
use crate::sql::Db;
use crate::verdicts::VerdictRow;
use crate::{Error, Lab, Result, reports, reviews, runs};

pub(crate) fn compare(lab: &Lab, old: RunId, new: RunId) -> Result<RunReport> {
    lab.read(|db| {
        RunRow::by_id(db, old)?.expect_whole()?;
        let context = RunContext::new(lab, db, new)?;
        context.run.expect_whole()?;
        let mut known = CaseRow::of_run(db, new)?;
        known.extend(CaseRow::of_run(db, old)?);
        known.sort_by(|one, other| one.key.cmp(&other.key));
        known.dedup_by_key(|case| case.id);
        let mut cases = Vec::new();
        for case in &known {
            cases.extend(compare_case(&context, old, case)?);
        }
        report_of(db, old, new, cases)
    })
}

pub(crate) fn compare_only(lab: &Lab, old: RunId, new: RunId, key: &CaseKey) -> Result<RunReport> {
    let case = lab.compare_case(old, new, key)?;
    lab.read(|db| report_of(db, old, new, vec![case]))
}

pub(crate) fn compare_by_key(
    lab: &Lab,
    old: RunId,
    new: RunId,
    key: &CaseKey,
) -> Result<CaseReport> {
    lab.read(|db| {
        RunRow::by_id(db, old)?;
        compare_case(
            &RunContext::new(lab, db, new)?,
            old,
            &CaseRow::by_key(db, key)?,
        )?
        .ok_or_else(|| Error::NotFound(format!("run {new} has no case {key}")))
    })
}

fn report_of(
    db: &rusqlite::Connection,
    old: RunId,
    new: RunId,
    cases: Vec<CaseReport>,
) -> Result<RunReport> {
    let mut summary = runs::summary(db, new)?;
    summary.counts = Counts {
        filtered: summary.counts.filtered,
        ..Counts::of_cases(&cases)
    };
    (summary.complete, summary.status) = (summary.counts.is_complete(), summary.counts.status());
    Ok(RunReport {
        summary,
        against: Some(old),
        cases,
    })
}

/// None for a case that the context's run neither has nor has lost.
pub(crate) fn compare_case(
    context: &RunContext<'_>,
    old: RunId,
    case: &CaseRow,
) -> Result<Option<CaseReport>> {
    let (lab, db, new) = (context.lab, context.db, context.run.id);
    let planned = |run| {
        Ok::<_, Error>(
            VerdictRow::get(db, run, case.id)?.filter(|row| row.verdict != Verdict::Removed),
        )
    };
    for run in [old, new] {
        if VerdictRow::get(db, run, case.id)?.is_none() {
            RunRow::by_id(db, run)?.expect_whole()?;
        }
    }
    let before = ResultRow::get(db, old, case.id)?;
    let judged = match (planned(new)?, before) {
        (None, Some(last)) if absent::is_owed(context, &[old], &RunRow::by_id(db, old)?, case)? => {
            Judged::removed(&last.load(db, &mut Loader::default())?)
        }
        (None, _) => return Ok(None),
        (Some(row), before) => {
            // A case that the old run did not run, or filtered out, is not new: nobody knows how it compares.
            let is_unknown = before.is_none()
                && (planned(old)?.is_some() || RunRow::by_id(db, old)?.is_filtered);
            let Some(inputs) = Inputs::against(context, case, before)?.filter(|_| !is_unknown)
            else {
                return not_compared(context, case, &row, old).map(Some);
            };
            let mut judged = inputs.evaluate(lab)?;
            identity::find_released(lab, db, (new, case), &inputs, &mut judged)?;
            judged
        }
    };
    let mut report = reports::unjudged(db, new, case, &judged.output)?;
    if let Some(identity) =
        identity::identify(context, case, &judged, None)?.filter(|_| judged.news)
    {
        let id = identity.id;
        let is_stored: bool = db.value(
            "SELECT EXISTS (SELECT 1 FROM changes WHERE digest = ?)",
            [id.as_bytes()],
        )?;
        (report.news, report.change) = (true, is_stored.then_some(id));
        (report.group, report.severity) = (Some(judged.title()), judged.severity());
        report.review = reviews::in_force(db, id)?;
    }
    report.verdict = judged.verdict;
    (report.baseline, report.baseline_outcome) = judged.baseline.unzip();
    report.frames_baseline = report.baseline;
    let notes = [judged.conditions(context, case)?, judged.notes].concat();
    report.set_notes(Note::from_bits(Note::to_bits(&notes)));
    report.set_comparison(judged.comparison);
    Ok(Some(report))
}

fn not_compared(
    context: &RunContext<'_>,
    case: &CaseRow,
    row: &VerdictRow,
    old: RunId,
) -> Result<CaseReport> {
    let output = row
        .output_id
        .map(|id| outputs::load(context.db, id))
        .transpose()?;
    let mut report = reports::unjudged(
        context.db,
        context.run.id,
        case,
        output.as_deref().unwrap_or(&Output::bare(Outcome::NotRun)),
    )?;
    if row.outcome.ran() {
        report.detail = Some(format!("run {old} did not run it"));
    }
    Ok(report)
}
