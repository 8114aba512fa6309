-- Picture tracks in chunks, what a result passes on to later ones, and judging outside the lock.

-- Frames in a row of a picture track.
CREATE TABLE chunks (
    id     INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    packed BLOB NOT NULL
) STRICT;

CREATE TABLE tracks (
    id     INTEGER PRIMARY KEY,
    -- Of its chunks' digests.
    digest BLOB NOT NULL UNIQUE,
    length INTEGER NOT NULL
) STRICT;

CREATE TABLE track_chunks (
    track_id INTEGER NOT NULL REFERENCES tracks ON DELETE CASCADE,
    place    INTEGER NOT NULL,
    chunk_id INTEGER NOT NULL REFERENCES chunks,
    PRIMARY KEY (track_id, place)
) STRICT, WITHOUT ROWID;
CREATE INDEX track_chunks_by_chunk ON track_chunks (chunk_id);

-- An output's `packed` holds all but its frames. None where it has no frames.
ALTER TABLE outputs ADD COLUMN pictures INTEGER REFERENCES tracks;
CREATE INDEX outputs_by_pictures ON outputs (pictures);
DROP INDEX outputs_complete;

-- For a result that is not complete: the runs of its baseline's chain, as JSON. The next run's
-- chain is among these, so nobody searches the history twice. None where that is not known.
ALTER TABLE verdicts ADD COLUMN chain TEXT;
-- It may be `same`, but `gc` must keep it: a cut play that got further than those before it, or a
-- result with stored pictures of its own, which a mask or the threshold lets pass.
ALTER TABLE verdicts ADD COLUMN adds_evidence INTEGER NOT NULL DEFAULT 0;
-- Its pictures are not just those of its baseline, so a mask can alter the verdict.
ALTER TABLE verdicts ADD COLUMN measured INTEGER NOT NULL DEFAULT 0;
UPDATE verdicts AS v SET measured = 1
WHERE verdict NOT IN (1, 5) AND (verdict != 0 OR frames_baseline IS NOT NULL OR EXISTS (
    SELECT 1 FROM results r WHERE (r.run_id, r.case_id) = (v.run_id, v.case_id) AND r.output_id IS NOT
        (SELECT output_id FROM verdicts WHERE (run_id, case_id) = (v.baseline, v.case_id))));
CREATE INDEX verdicts_revisable ON verdicts (case_id, run_id)
    WHERE measured OR change_id IS NOT NULL OR chain IS NOT NULL;

-- How often the run's ancestors had come to `new` before. None for a change of format 6.
ALTER TABLE changes ADD COLUMN round INTEGER;
DROP INDEX changes_by_case;
CREATE INDEX changes_by_case ON changes (case_id, new, round);
CREATE INDEX changes_by_old ON changes (case_id, old);

-- `is_baseline` holds for a regular run of a release branch too, although that is `off_main`.
ALTER TABLE runs ADD COLUMN shallow INTEGER NOT NULL DEFAULT 0;
-- The branch that a pull request is to be merged into, where that is known.
ALTER TABLE runs ADD COLUMN base TEXT;
-- The name of its list of targets, and whether a filter left out some of that.
ALTER TABLE runs ADD COLUMN list TEXT;
ALTER TABLE runs ADD COLUMN filtered INTEGER NOT NULL DEFAULT 0;
UPDATE runs SET filtered = 1
WHERE NOT trimmed AND EXISTS (SELECT 1 FROM run_targets WHERE run_id = runs.id AND filtered);
-- Why none of the series' earlier runs was its ancestor when it was planned.
ALTER TABLE runs ADD COLUMN unplaced TEXT;

-- The first run of each commit that has been a baseline. It is the commit's place in a history
-- without a repository, and outlives the run. `release` is '' on the main branch.
CREATE TABLE first_runs (
    series    TEXT NOT NULL,
    release   TEXT NOT NULL,
    commit_id INTEGER NOT NULL REFERENCES commits,
    run_id    INTEGER NOT NULL,
    PRIMARY KEY (series, release, commit_id)
) STRICT, WITHOUT ROWID;
INSERT INTO first_runs SELECT series, '', commit_id, min(id) FROM runs
WHERE is_baseline AND commit_id IS NOT NULL GROUP BY series, commit_id;

-- Verdicts that must be worked out again. A row is written with its cause, and deleted when the
-- work is done, so that a process which is killed in between leaves no stale verdict for good.
CREATE TABLE rejudgements (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    case_id INTEGER NOT NULL REFERENCES cases,
    -- JSON: which of the case's verdicts.
    scope   TEXT NOT NULL
) STRICT;

-- Where an attempt crashed or hung, as JSON. Only news has one.
ALTER TABLE results ADD COLUMN backtrace TEXT;
-- What the first backtrace of a change has added to its title.
ALTER TABLE changes ADD COLUMN place TEXT NOT NULL DEFAULT '';

-- What an attempt cost. `memory` holds its samples, as little-endian 16-bit MiB, and `turn` the cost
-- of the baseline's build just before it, as JSON.
ALTER TABLE results ADD COLUMN cpu_millis INTEGER;
ALTER TABLE results ADD COLUMN peak_kib INTEGER;
ALTER TABLE results ADD COLUMN pace_micros INTEGER;
ALTER TABLE results ADD COLUMN seeded INTEGER;
ALTER TABLE results ADD COLUMN memory BLOB;
ALTER TABLE results ADD COLUMN turn TEXT;

-- It holds for the runs after `after_run` that start before `until`; once lifted, up to `last_run`.
CREATE TABLE quarantines (
    id        INTEGER PRIMARY KEY,
    case_id   INTEGER NOT NULL REFERENCES cases,
    reason    TEXT NOT NULL,
    until     INTEGER NOT NULL,
    by        TEXT NOT NULL,
    after_run INTEGER NOT NULL,
    last_run  INTEGER
) STRICT;
CREATE INDEX quarantines_by_case ON quarantines (case_id);
ALTER TABLE verdicts ADD COLUMN quarantine_id INTEGER;
CREATE INDEX verdicts_quarantined ON verdicts (run_id) WHERE quarantine_id IS NOT NULL;
