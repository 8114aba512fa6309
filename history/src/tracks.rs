//! Picture tracks, stored in chunks by digest. Plays that differ in one place share the rest.

use framelab_model::{Digest, Frame, RunId};
use rusqlite::Connection;

use crate::sql::{self, Columns, Db};
use crate::{Error, Result};

/// It is part of the stored format, and `fsck` counts by it.
const FRAMES_PER_CHUNK: usize = 256;

/// Stores frames once, and gives their id in `tracks`. No frames make no track.
pub(crate) fn store(db: &Connection, frames: &[Frame]) -> Result<Option<i64>> {
    if frames.is_empty() {
        return Ok(None);
    }
    let chunks: Vec<_> = frames
        .chunks(FRAMES_PER_CHUNK)
        .map(|it| sql::Json::of(&it))
        .collect();
    let digest = Digest::of_json(&chunks.iter().map(|it| it.digest).collect::<Vec<_>>());
    let sql = "SELECT id FROM tracks WHERE digest = ?";
    if let Some(id) = db.first(sql, [digest.as_bytes()], |row| row.get(0))? {
        return Ok(Some(id));
    }
    let sql = "INSERT INTO tracks (digest, length) VALUES (?, ?) RETURNING id";
    let id: i64 = db.value(sql, (digest.as_bytes(), frames.len() as i64))?;
    for (chunk, place) in chunks.iter().zip(0..) {
        let row = (id, place, chunk.store(db, "chunks")?);
        db.run("INSERT INTO track_chunks VALUES (?, ?, ?)", row)?;
    }
    Ok(Some(id))
}

pub(crate) fn load(db: &Connection, id: i64) -> Result<Vec<Frame>> {
    let sql = "SELECT c.packed FROM track_chunks t JOIN chunks c ON c.id = t.chunk_id
               WHERE t.track_id = ? ORDER BY t.place";
    let chunks = db.all(sql, [id], |row| row.unpack::<Vec<Frame>>(0))?;
    Ok(chunks.into_iter().flatten().collect())
}

/// The frames of a track that one of a run's cases has drawn at some time.
pub(crate) fn of_run(db: &Connection, run: RunId, track: Digest) -> Result<Vec<Frame>> {
    let sql = "SELECT t.id FROM tracks t CROSS JOIN outputs o ON o.pictures = t.id
               CROSS JOIN verdicts v ON (v.run_id, v.case_id) = (?, o.case_id) WHERE t.digest = ?";
    match db.first(sql, (run.0, track.as_bytes()), |row| row.get(0))? {
        Some(id) => load(db, id),
        None => Err(Error::NotFound(format!(
            "run {run} has no baseline with the track {track}"
        ))),
    }
}
