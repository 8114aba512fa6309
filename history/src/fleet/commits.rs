//! What CI has said of commits without a run, and what speaks for each pull request.

use std::collections::BTreeSet;

use framelab_model::{CommitNote, CommitState, RunId, RunSummary, Time};
use rusqlite::{Connection, Row};

use super::Fleet;
use super::progress::has_ended;
use crate::error::check_length;
use crate::sql::{self, Columns, Db};
use crate::{Error, Result, runs, tokens};

const KEPT_SECONDS: i64 = 30 * 24 * 3600;
const NOTE: &str = "n.commit_hash, n.series, n.branch, n.state, n.reason, n.url";
/// The fleet's regular runs, as `r`, with their commits as `c`.
const RUNS: &str = "fleet_runs f CROSS JOIN runs r ON r.id = f.run_id AND r.kind = 'regular'
                    LEFT JOIN commits c ON c.id = r.commit_id";

/// A pull request in one series.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PullRequest {
    pub number: u32,
    pub series: String,
    pub latest: Latest,
    /// None until one is about to be written.
    pub comment: Option<Comment>,
}

/// What is known of a pull request's newest commit.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Latest {
    Run {
        summary: Box<RunSummary>,
        ended: bool,
    },
    Note(CommitNote),
}

/// The lab's comment on a pull request.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Comment {
    /// Random text that the comment starts with.
    pub marker: String,
    /// GitHub's, once it has answered.
    pub id: Option<i64>,
    /// What [`Fleet::record_comment`] was last given.
    pub said: Option<String>,
}

fn read_note(row: &Row<'_>) -> rusqlite::Result<CommitNote> {
    let mut note = CommitNote::default();
    (note.commit, note.series) = (row.get(0)?, row.get(1)?);
    note.branch = Some(row.get::<_, String>(2)?).filter(|it| !it.is_empty());
    (note.state, note.reason, note.url) = (row.word(3)?, row.get(4)?, row.get(5)?);
    Ok(note)
}

/// The number in `refs/pull/N/head` or `refs/pull/N/merge`.
fn pull_number(branch: &str) -> Option<u32> {
    branch
        .strip_prefix("refs/pull/")?
        .split_once('/')?
        .0
        .parse()
        .ok()
}

impl Fleet<'_> {
    /// Replaces what was said of a commit on that branch.
    pub fn note_commit(&self, note: &CommitNote) -> Result<()> {
        let is_id = matches!(note.commit.len(), 40 | 64)
            && note.commit.bytes().all(|it| it.is_ascii_hexdigit());
        if !is_id || note.series.is_empty() {
            return Err(Error::Invalid(
                "a note needs a commit's full id, and a series".into(),
            ));
        }
        for text in [&note.series, &note.reason]
            .into_iter()
            .chain(&note.branch)
            .chain(&note.url)
        {
            check_length("a series, branch, reason or address", text, 4096)?;
        }
        let (commit, branch) = (
            note.commit.to_lowercase(),
            note.branch.as_deref().unwrap_or_default(),
        );
        let now = Time::now().0;
        self.lab.write(|db| {
            // Notes are in the order of their pushes, so a failure keeps its place.
            let sql = "DELETE FROM commit_notes WHERE at < ? OR ? AND (commit_hash, series, branch) = (?, ?, ?)";
            let is_push = note.state != CommitState::Failed;
            db.run(sql, (now - KEPT_SECONDS, is_push, &commit, &note.series, branch))?;
            let sql = "INSERT INTO commit_notes (commit_hash, series, branch, state, reason, url, at, after_run)
                       VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, (SELECT coalesce(max(id), 0) FROM runs))
                       ON CONFLICT DO UPDATE SET (state, reason, url, told) = (?4, ?5, ?6, 0)";
            let state = sql::word(note.state);
            db.run(sql, (&commit, &note.series, branch, state, &note.reason, &note.url, now)).map(drop)
        })
    }

    /// The notes since a time that are yet to go out as statuses, oldest first. A commit's run always
    /// speaks for it, and that it was filtered on one branch says nothing of another.
    pub fn untold_notes(&self, since: Time) -> Result<Vec<CommitNote>> {
        let sql = format!(
            "SELECT {NOTE} FROM commit_notes n WHERE NOT told AND at >= ?
             AND NOT EXISTS (SELECT 1 FROM commits c CROSS JOIN runs r ON r.commit_id = c.id CROSS JOIN fleet_runs ON run_id = r.id
                             WHERE c.hash = n.commit_hash AND r.series = n.series AND r.kind = 'regular')
             AND NOT (n.state = 'filtered' AND EXISTS (SELECT 1 FROM commit_notes o
                      WHERE (o.commit_hash, o.series) = (n.commit_hash, n.series) AND o.state != 'filtered'))
             ORDER BY id"
        );
        self.lab.read(|db| db.all(&sql, [since.0], read_note))
    }

    /// Marks a note as told, unless it has been replaced since.
    pub fn record_note(&self, note: &CommitNote) -> Result<()> {
        let sql = "UPDATE commit_notes SET told = 1
                   WHERE (commit_hash, series, branch, state, reason) = (?, ?, coalesce(?, ''), ?, ?)";
        let row = (
            &note.commit,
            &note.series,
            &note.branch,
            sql::word(note.state),
            &note.reason,
        );
        self.lab.write(|db| db.run(sql, row).map(drop))
    }

    /// The pull requests among so many of the newest runs since a channel was opened, and as many notes.
    pub fn pull_requests(&self, channel: &str, most: u32) -> Result<Vec<PullRequest>> {
        let sql = format!(
            "SELECT * FROM (SELECT r.branch, r.series FROM {RUNS} WHERE r.branch NOT NULL
                            AND f.run_id > (SELECT after_run FROM notice_channels WHERE name = ?1) ORDER BY f.run_id DESC LIMIT ?2)
             UNION SELECT * FROM (SELECT branch, series FROM commit_notes ORDER BY id DESC LIMIT ?2)"
        );
        self.lab.read(|db| {
            let rows: Vec<(String, String)> =
                db.all(&sql, (channel, most), |row| row.try_into())?;
            let pulls = rows
                .into_iter()
                .filter_map(|(branch, series)| Some((pull_number(&branch)?, series)));
            let mut found = Vec::new();
            for (number, series) in pulls.collect::<BTreeSet<_>>() {
                if let Some(latest) = latest(db, number, &series)? {
                    let comment = comment(db, number, &series)?;
                    found.push(PullRequest {
                        number,
                        series,
                        latest,
                        comment,
                    });
                }
            }
            Ok(found)
        })
    }

    /// Chooses the marker of a comment that is about to be written, in place of any earlier one.
    pub fn begin_comment(&self, pull: &PullRequest) -> Result<String> {
        let marker = tokens::random(self.lab)?.short();
        let sql = "INSERT OR REPLACE INTO pull_comments (number, series, marker) VALUES (?, ?, ?)";
        self.lab
            .write_durably(|db| db.run(sql, (pull.number, &pull.series, &marker)))?;
        Ok(marker)
    }

    pub fn record_comment(&self, pull: &PullRequest, id: Option<i64>, said: &str) -> Result<()> {
        let sql = "UPDATE pull_comments SET comment = ?, said = ? WHERE (number, series) = (?, ?)";
        self.lab
            .write(|db| db.run(sql, (id, said, pull.number, &pull.series)).map(drop))
    }
}

fn comment(db: &Connection, number: u32, series: &str) -> Result<Option<Comment>> {
    let sql = "SELECT marker, comment, said FROM pull_comments WHERE (number, series) = (?, ?)";
    db.first(sql, (number, series), |row| {
        Ok(Comment {
            marker: row.get(0)?,
            id: row.get(1)?,
            said: row.get(2)?,
        })
    })
}

/// Commits may be compiled out of order, so the newest note says which is the head. Without notes,
/// the newest run does.
fn latest(db: &Connection, number: u32, series: &str) -> Result<Option<Latest>> {
    let refs = ["head", "merge"].map(|end| format!("refs/pull/{number}/{end}"));
    let of_pull = (&refs[0], &refs[1], series);
    let sql = format!(
        "SELECT {NOTE}, after_run FROM commit_notes n WHERE branch IN (?1, ?2) AND series = ?3 ORDER BY id DESC LIMIT 1"
    );
    let note = db.first(&sql, of_pull, |row| {
        Ok((read_note(row)?, row.get::<_, u32>(6)?))
    })?;
    let sql = "SELECT r.id FROM runs r CROSS JOIN fleet_runs ON run_id = r.id LEFT JOIN commits c ON c.id = r.commit_id
               WHERE r.branch IN (?1, ?2) AND r.series = ?3 AND r.kind = 'regular'
                 AND (c.hash = ?4 OR r.id > ?5 AND NOT EXISTS (
                      SELECT 1 FROM commit_notes n WHERE (n.commit_hash, n.series, n.branch) = (c.hash, ?3, r.branch)))
               ORDER BY r.id DESC LIMIT 1";
    let (head, after) = note
        .as_ref()
        .map_or((None, 0), |(it, after)| (Some(&it.commit), *after));
    let run = db.first(sql, (of_pull.0, of_pull.1, series, head, after), |row| {
        row.get(0).map(RunId)
    })?;
    let Some(run) = run else {
        return Ok(note.map(|(note, _)| Latest::Note(note)));
    };
    let summary = Box::new(runs::summary(db, run)?);
    let ended = has_ended(db, &summary)?;
    Ok(Some(Latest::Run { summary, ended }))
}
