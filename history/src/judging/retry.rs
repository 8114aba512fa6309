//! Runs that repeat an earlier one, whose news they must not turn green.

use framelab_model::{RunId, Verdict};

use crate::Result;
use crate::context::RunContext;
use crate::sql::Db;
use crate::sql::codes::NOT_RUN;
use crate::verdicts::VerdictRow;

/// A case's verdict in the latest earlier run of the same commit; or, without one, of the same build.
pub(super) struct LastTry {
    pub row: VerdictRow,
    /// Whether it had news against a baseline that the retry would not find by itself. A commit is
    /// not its own ancestor, but a build is.
    pub keeps_baseline: bool,
    /// The flake that was its news. Attempts that agree this time do not disprove it.
    pub flake: Option<i64>,
}

impl LastTry {
    pub fn find(context: &RunContext<'_>, case_id: i64) -> Result<Option<Self>> {
        let (db, run) = (context.db, &context.run);
        let (index, column) = match run.commit_id {
            Some(_) => ("runs_by_commit", "commit_id"),
            None if run.is_known_by_build => ("runs_by_build", "build_id"),
            None => return Ok(None),
        };
        let sql = format!(
            "SELECT r.id FROM runs ours CROSS JOIN runs r INDEXED BY {index} ON r.{column} = ours.{column}
             CROSS JOIN verdicts v ON (v.run_id, v.case_id) = (r.id, ?2)
             WHERE ours.id = ?1 AND r.id < ?1 AND r.series = ours.series AND v.verdict != {NOT_RUN}
               AND r.kind = 'regular' AND ours.kind = 'regular' AND r.off_main = ours.off_main
               AND (NOT r.off_main OR r.branch IS ours.branch)
             ORDER BY r.id DESC LIMIT 1"
        );
        let Some(earlier) = db.first(&sql, (run.id.0, case_id), |row| row.get(0))? else {
            return Ok(None);
        };
        let Some(row) = VerdictRow::get(db, RunId(earlier), case_id)? else {
            return Ok(None);
        };
        // A series' first build has made no step from another for a retry to keep.
        let sql = "SELECT EXISTS (SELECT 1 FROM changes WHERE id = ?1 AND news) AND (?2 IS NOT NULL
                       OR EXISTS (SELECT 1 FROM runs WHERE series = ?3 AND is_baseline AND id < ?4 AND build_id != ?5))";
        let params = (
            row.change_id,
            run.commit_id,
            &run.series,
            earlier,
            run.build_id,
        );
        let had_news = row.change_id.is_some() && db.value(sql, params)?;
        Ok(Some(Self {
            keeps_baseline: had_news && run.is_known_by_build && run.is_baseline,
            flake: row
                .change_id
                .filter(|_| had_news && row.verdict == Verdict::Flaky),
            row,
        }))
    }
}
