//! Writing a verdict and its change.

use framelab_model::{Digest, Note, Verdict};

use super::evaluate::Judged;
use super::identity::identify;
use crate::cases::CaseRow;
use crate::context::RunContext;
use crate::sql::Db;
use crate::verdicts::VerdictRow;
use crate::{Result, inbox};

/// Stores a verdict, and says whether that may alter later ones. With `rounds_hold`, the caller
/// knows that no ancestor's verdict has changed since the case was last judged in this run.
pub(crate) fn store(
    context: &RunContext<'_>,
    case: &CaseRow,
    judged: &Judged,
    rounds_hold: bool,
) -> Result<bool> {
    let (db, run) = (context.db, context.run.id);
    let before = VerdictRow::get(db, run, case.id)?;
    let old_change = before.as_ref().and_then(|row| row.change_id);
    let change_id = record_change(context, case, judged, old_change.filter(|_| rounds_hold))?;
    let row = VerdictRow {
        verdict: judged.verdict,
        outcome: judged.output.outcome,
        output_id: judged.output_id,
        baseline: judged.baseline.map(|(run, _)| run),
        frames_baseline: judged.frames_baseline,
        comparison_id: (judged
            .json
            .as_ref()
            .map(|json| json.store(db, "comparisons")))
        .transpose()?,
        change_id,
        notes: Note::to_bits(&judged.notes) | Note::to_bits(&judged.conditions(context, case)?),
        in_doubt: judged.in_doubt,
        chain: judged.chain.clone(),
        adds_evidence: judged.adds_evidence,
        is_measured: judged.is_measured,
        quarantine_id: judged.quarantine_id,
    };
    if before.as_ref() == Some(&row) {
        return Ok(false);
    }
    row.put(db, run, case.id)?;
    if judged.verdict == Verdict::Flaky && change_id != old_change {
        // A rejected flake that has come again has not recovered.
        db.run("UPDATE changes SET recovered = 0 WHERE id = ?", [change_id])?;
    }
    let rejected = inbox::rejected_of(db, case.id)?;
    let touched = old_change.into_iter().chain(change_id).chain(rejected);
    inbox::refresh_all(context.lab, db, touched)?;
    Ok(!before.is_some_and(|before| before.passes_on_the_same(&row)))
}

/// Stores the change that a case makes, if it makes one, and gives its row.
fn record_change(
    context: &RunContext<'_>,
    case: &CaseRow,
    judged: &Judged,
    same_round_as: Option<i64>,
) -> Result<Option<i64>> {
    let Some(step) = judged.step else {
        return Ok(judged.kept_change);
    };
    let (old, new) = (step.transition.old, step.transition.new);
    let sql = "SELECT round FROM changes WHERE id = ? AND new = ? AND round IS NOT NULL";
    let round = context
        .db
        .first(sql, (same_round_as, new.as_bytes()), |row| row.get(0))?;
    let Some(identity) = identify(context, case, judged, round)? else {
        return Ok(None);
    };
    let sql =
        "INSERT INTO changes (digest, case_id, verdict, old, new, news, severity, title, round)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
               ON CONFLICT DO UPDATE SET (verdict, severity, title) = (?3, ?7, ?8 || place) RETURNING id";
    let params = (
        identity.id.as_bytes(),
        case.id,
        judged.verdict.code(),
        old.as_ref().map(Digest::as_bytes),
        new.as_bytes(),
        judged.news,
        judged.severity(),
        judged.title(),
        identity.round,
    );
    context.db.value(sql, params).map(Some)
}
