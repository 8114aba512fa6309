//! Cost over the runs.

use framelab_model::{CostPoint, RunId, Slowdown};

use super::Browser;
use crate::sql::Db;
use crate::{Result, costs};

/// So many rows of `results` are read for one plot, which has no fewer points than `MIN_POINTS`.
const MAX_ROWS: u32 = 10_000;
const MIN_POINTS: u32 = 10;
const MAX_POINTS: u32 = 100;

impl Browser<'_> {
    /// The cost of a case, or of a whole target, in the newest runs of the main branch, oldest first.
    /// The series is by default that of the target's newest run.
    pub fn costs(
        &self,
        target: &str,
        case: Option<&str>,
        series: Option<&str>,
    ) -> Result<Vec<CostPoint>> {
        self.lab.read(|db| {
            let of_target = "FROM cases WHERE target_id = (SELECT id FROM targets WHERE name = ?1) AND coalesce(?2, name) = name";
            let cases: u32 = db.value(&format!("SELECT count(*) {of_target}"), (target, case))?;
            let has_target = "EXISTS (SELECT 1 FROM run_targets WHERE run_id = u.id AND target_id = (SELECT id FROM targets WHERE name = ?1))";
            let sql = format!(
                "SELECT u.id, u.name, sum(r.cpu_millis), max(r.peak_kib), count(*) FROM (
                     SELECT u.id, coalesce(u.label, (SELECT substr(hash, 1, 10) FROM commits WHERE id = u.commit_id)) AS name
                     FROM runs u WHERE u.is_baseline AND NOT u.off_main AND (?2 IS NOT NULL OR NOT u.filtered AND NOT u.trimmed) AND {has_target}
                       AND u.series = coalesce(?3, (SELECT series FROM runs u WHERE u.is_baseline AND {has_target} ORDER BY id DESC))
                     ORDER BY u.id DESC LIMIT ?4) u
                 CROSS JOIN results r ON r.run_id = u.id AND r.case_id IN (SELECT id {of_target}) AND r.attempt = 1
                 WHERE r.cpu_millis IS NOT NULL GROUP BY u.id ORDER BY u.id"
            );
            let points = (MAX_ROWS / cases.max(1)).clamp(MIN_POINTS, MAX_POINTS);
            db.all(&sql, (target, case, series, points), |row| {
                let number = |at| row.get::<_, i64>(at).map(|it| it as u64);
                let mut point = CostPoint::default();
                (point.run, point.name) = (row.get(0)?, row.get(1)?);
                (point.cpu_millis, point.peak_bytes, point.cases) = (number(2)?, number(3)? << 10, number(4)?);
                Ok(point)
            })
        })
    }

    /// Whether nearly all of a run's unchanged cases take more CPU than in their baselines.
    pub fn slowdown(&self, run: RunId) -> Result<Option<Slowdown>> {
        self.lab.read(|db| costs::slowdown(db, run))
    }
}
