-- What a fleet adds: builds and targets pushed ahead of a run, workers at work, and notices.

-- Builds whose files were all in the lab when they were pushed.
CREATE TABLE pushed_builds (
    digest      BLOB NOT NULL,
    exe         TEXT NOT NULL,
    kind        TEXT NOT NULL,
    label       TEXT,
    commit_hash TEXT,
    pushed      INTEGER NOT NULL,
    PRIMARY KEY (digest, exe)
) STRICT, WITHOUT ROWID;

-- Targets that are ready for a plan. A push replaces the list of its name.
CREATE TABLE target_lists (
    name   TEXT PRIMARY KEY,
    packed BLOB NOT NULL,
    pushed INTEGER NOT NULL
) STRICT;

-- Runs that were planned through the API. People are told of these alone.
CREATE TABLE fleet_runs (
    run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    -- Whoever sent out its shards has said that no more is on its way.
    closed INTEGER NOT NULL DEFAULT 0
) STRICT;

-- One worker's go at one shard, as that worker last described it.
CREATE TABLE shifts (
    id      INTEGER PRIMARY KEY,
    run_id  INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    -- Made up by the worker, so that a report is safe to send twice.
    key     TEXT NOT NULL,
    -- None where it took cases from the whole run.
    shard   INTEGER,
    worker  TEXT NOT NULL,
    url     TEXT,
    state   TEXT NOT NULL,
    problem TEXT,
    cases   INTEGER NOT NULL,
    finished      INTEGER NOT NULL,
    fetched_bytes INTEGER NOT NULL,
    sent_bytes    INTEGER NOT NULL,
    started INTEGER NOT NULL,
    seen    INTEGER NOT NULL,
    UNIQUE (run_id, key)
) STRICT;

CREATE TABLE notice_channels (
    name      TEXT PRIMARY KEY,
    -- The newest run when the channel was first used: nobody wants to hear of earlier ones.
    after_run INTEGER NOT NULL
) STRICT;

-- What a channel was last told of a run.
CREATE TABLE notices (
    run_id  INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    channel TEXT NOT NULL,
    said    TEXT NOT NULL,
    PRIMARY KEY (run_id, channel)
) STRICT, WITHOUT ROWID;
