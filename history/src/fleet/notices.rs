//! What each channel has been told, so that a restart neither repeats a notice nor loses one.

use framelab_model::{RunId, RunSummary};

use super::Fleet;
use super::progress::has_ended;
use crate::sql::Db;
use crate::{Result, runs};

/// A run that a channel may have to be told of.
#[derive(Debug, Clone)]
pub struct Watched {
    pub summary: RunSummary,
    pub ended: bool,
    /// Another run of the fleet speaks for its commit and series: a later one, but never a
    /// filtered one in place of one that ran all of its list.
    pub superseded: bool,
    /// What [`Fleet::record_notice`] was last given.
    pub said: Option<String>,
}

impl Fleet<'_> {
    /// Starts to watch runs for a channel, from the next one on. Doing so again changes nothing.
    pub fn open_channel(&self, channel: &str) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO notice_channels SELECT ?, coalesce(max(id), 0) FROM runs";
        self.lab.write(|db| db.run(sql, [channel]).map(drop))
    }

    /// The newest regular runs of the fleet since a channel was opened, oldest first.
    pub fn watched_runs(&self, channel: &str, most: u32) -> Result<Vec<Watched>> {
        let sql = "SELECT r.id, (SELECT said FROM notices WHERE run_id = r.id AND channel = ?1),
                          EXISTS (SELECT 1 FROM runs other JOIN fleet_runs ON run_id = other.id
                                  WHERE other.commit_id = r.commit_id AND (NOT other.filtered, other.id) > (NOT r.filtered, r.id)
                                    AND other.series = r.series AND other.kind = r.kind)
                   FROM fleet_runs f CROSS JOIN runs r ON r.id = f.run_id
                   WHERE f.run_id > (SELECT after_run FROM notice_channels WHERE name = ?1) AND r.kind = 'regular'
                   ORDER BY f.run_id DESC LIMIT ?2";
        self.lab.read(|db| {
            let rows = db.all(sql, (channel, most), |row| row.try_into())?;
            let watch = |(run, said, superseded)| {
                let summary = runs::summary(db, RunId(run))?;
                Ok(Watched {
                    ended: has_ended(db, &summary)?,
                    summary,
                    superseded,
                    said,
                })
            };
            rows.into_iter().rev().map(watch).collect()
        })
    }

    pub fn record_notice(&self, run: RunId, channel: &str, said: &str) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO notices VALUES (?, ?, ?)";
        self.lab
            .write(|db| db.run(sql, (run.0, channel, said)).map(drop))
    }
}
