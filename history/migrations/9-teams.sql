-- Renamed targets and cases, what GitHub is told of commits and pull requests, people who signed
-- in through it, and frames that ImageDiff's builders wrote out of order.

-- The other names of a target, or of one of its cases, oldest first.
CREATE TABLE former_names (
    id        INTEGER PRIMARY KEY,
    target_id INTEGER NOT NULL REFERENCES targets,
    -- None for the target's own.
    case_id   INTEGER REFERENCES cases,
    name      TEXT NOT NULL
) STRICT;
CREATE INDEX former_names_by_name ON former_names (name);
CREATE INDEX former_names_by_owner ON former_names (target_id, case_id);

-- It had a name for a few runs before another's history was given to that name. Its end is no loss.
ALTER TABLE targets ADD COLUMN set_aside INTEGER NOT NULL DEFAULT 0;
ALTER TABLE cases ADD COLUMN set_aside INTEGER NOT NULL DEFAULT 0;

-- What CI has said of commits that have no run, or none yet.
CREATE TABLE commit_notes (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    commit_hash TEXT NOT NULL,
    series      TEXT NOT NULL,
    -- '' where it is not known.
    branch      TEXT NOT NULL,
    state       TEXT NOT NULL,
    reason      TEXT NOT NULL,
    url         TEXT,
    -- The newest run when it was written.
    after_run   INTEGER NOT NULL,
    at          INTEGER NOT NULL,
    -- Whether it has gone out as a status.
    told        INTEGER NOT NULL DEFAULT 0,
    UNIQUE (commit_hash, series, branch)
) STRICT;
CREATE INDEX commit_notes_by_branch ON commit_notes (branch, series);
CREATE INDEX commit_notes_untold ON commit_notes (at) WHERE NOT told;
CREATE INDEX runs_by_branch ON runs (branch, series) WHERE branch NOT NULL;

CREATE TABLE pull_comments (
    number  INTEGER NOT NULL,
    series  TEXT NOT NULL,
    -- Random, and stored before the comment is sent, so that one whose answer was lost is found.
    marker  TEXT NOT NULL,
    -- GitHub's id.
    comment INTEGER,
    said    TEXT,
    PRIMARY KEY (number, series)
) STRICT, WITHOUT ROWID;

CREATE TABLE sign_ins (
    -- The SHA-256 of the secret in the cookie.
    digest  BLOB PRIMARY KEY,
    name    TEXT NOT NULL,
    role    TEXT NOT NULL,
    created INTEGER NOT NULL,
    expires INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- A movie's frames in a build's folder, imported after a later build of the same target.
CREATE TABLE late_imports (
    case_id INTEGER NOT NULL REFERENCES cases,
    number  INTEGER NOT NULL,
    run_id  INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    PRIMARY KEY (case_id, number)
) STRICT, WITHOUT ROWID;
CREATE INDEX late_imports_by_run ON late_imports (run_id);
