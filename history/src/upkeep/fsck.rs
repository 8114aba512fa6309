//! Reading a whole lab through, and saying what is wrong with it. Nothing is changed.

use std::collections::BTreeSet;

use framelab_model::{Comparison, Target};
use rayon::prelude::*;
use rusqlite::Connection;
use serde::Serialize;

use super::Upkeep;
use super::holdings;
use crate::Result;
use crate::sql::codes::{BROKEN, CHANGED, NOT_RUN, REMOVED};
use crate::sql::{Columns, Db};

/// What must hold between tables: each query counts the rows for which it does not.
fn rules() -> Vec<(&'static str, String)> {
    vec![
    ("rows that refer to a row which is not there", "SELECT count(*) FROM pragma_foreign_key_check".into()),
    ("results without their output", "SELECT count(*) FROM results WHERE output_id NOT IN (SELECT id FROM outputs)".into()),
    (
        "results without a verdict",
        "SELECT count(*) FROM results r
         WHERE NOT EXISTS (SELECT 1 FROM verdicts v WHERE (v.run_id, v.case_id) = (r.run_id, r.case_id) AND v.output_id IS NOT NULL)".into(),
    ),
    (
        "verdicts without their result",
        format!("SELECT count(*) FROM verdicts v WHERE verdict NOT IN ({NOT_RUN}, {REMOVED})
         AND NOT EXISTS (SELECT 1 FROM results r WHERE (r.run_id, r.case_id, r.output_id) = (v.run_id, v.case_id, v.output_id))"),
    ),
    (
        "verdicts without their comparison or their change",
        format!("SELECT count(*) FROM verdicts WHERE comparison_id IS NOT NULL AND comparison_id NOT IN (SELECT id FROM comparisons)
         OR change_id IS NOT NULL AND change_id NOT IN (SELECT id FROM changes) OR verdict IN ({BROKEN}, {CHANGED}, {REMOVED}) AND change_id IS NULL"),
    ),
    (
        "picture tracks that lack a chunk",
        "SELECT count(*) FROM tracks t
         WHERE (SELECT count(*) FROM track_chunks WHERE track_id = t.id) != (length + 255) / 256".into(),
    ),
    ("targets of runs without their settings", "SELECT count(*) FROM run_targets WHERE spec_id NOT IN (SELECT id FROM specs)".into()),
    (
        "runs whose counts are not those of their cases",
        "SELECT count(*) FROM runs r WHERE trimmed + (SELECT count(*) FROM verdicts WHERE run_id = r.id)
         IS NOT (SELECT sum(cases) FROM run_counts WHERE run_id = r.id)".into(),
    ),
    (
        "changes whose decision is not that of their last review",
        "SELECT count(*) FROM changes c
         WHERE decision != coalesce((SELECT decision FROM reviews WHERE change_id = c.id ORDER BY id DESC LIMIT 1), 'undecided')".into(),
    ),
]
}

/// What a check of a lab found.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Checked {
    pub runs: u32,
    pub blobs: usize,
    /// A sentence for each; none if the lab is sound.
    pub problems: Vec<String>,
}

impl Upkeep<'_> {
    /// Checks the database, that every blob which it needs is there, and every blob's content.
    pub fn fsck(&self) -> Result<Checked> {
        let _held = self.keep_from_gc()?;
        self.lab.blobs().unless_outage(|| self.check_all())
    }

    fn check_all(&self) -> Result<Checked> {
        let mut checked = Checked::default();
        // First, since a bucket's index learns from it what has been lost.
        let stored = self.lab.blobs().stored()?;
        // A damaged database may fail any query; that is a finding, and the blobs are still checked.
        if let Err(error) = self.lab.read(|db| self.check_database(db, &mut checked)) {
            checked.problems.push(error.in_full());
        }
        let damage = stored
            .par_iter()
            .filter_map(|it| self.lab.blobs().check(it.blob).err());
        checked
            .problems
            .par_extend(damage.map(|error| error.in_full()));
        checked.blobs = stored.len();
        let mut said = BTreeSet::new();
        checked
            .problems
            .retain(|problem| said.insert(problem.clone()));
        Ok(checked)
    }

    fn check_database(&self, db: &Connection, checked: &mut Checked) -> Result<()> {
        let findings = db.all("PRAGMA integrity_check(20)", [], |row| {
            row.get::<_, String>(0)
        })?;
        let damage = findings.into_iter().filter(|finding| finding != "ok");
        checked
            .problems
            .extend(damage.map(|finding| format!("the database is damaged: {finding}")));
        checked.runs = db.value("SELECT count(*) FROM runs", [])?;
        for (what, sql) in rules() {
            if let count @ 1.. = db.value::<i64>(&sql, [])? {
                checked
                    .problems
                    .push(format!("the database has {what}: {count}"));
            }
        }
        db.all("SELECT packed FROM comparisons", [], |row| {
            row.unpack::<Comparison>(0).map(drop)
        })?;
        db.all("SELECT packed FROM specs", [], |row| {
            row.unpack::<Target>(0).map(drop)
        })?;
        let mut report_lost = |needed: std::collections::HashSet<_>| {
            let lost: BTreeSet<_> = needed
                .into_iter()
                .filter(|&blob| !self.lab.blobs().contains(blob))
                .collect();
            checked.problems.extend(lost.iter().map(|blob| {
                format!("the {blob} is lost; it is mended when a run next produces it")
            }));
        };
        report_lost(holdings::of_results(db)?);
        let pushed = self.lab.fleet().pushed_inputs()?;
        report_lost(pushed.blobs);
        checked.problems.extend(pushed.unlisted);
        checked
            .problems
            .extend(holdings::of_inputs(self.lab, db)?.unlisted);
        Ok(())
    }
}
