-- What the dashboard stores, and the indexes of its pages.

CREATE TABLE tokens (
    id      INTEGER PRIMARY KEY,
    name    TEXT NOT NULL,
    role    TEXT NOT NULL,
    -- The SHA-256 of the secret, which is random enough to need no salt.
    digest  BLOB NOT NULL UNIQUE,
    created INTEGER NOT NULL,
    revoked INTEGER
) STRICT;
CREATE UNIQUE INDEX tokens_in_use ON tokens (name) WHERE revoked IS NULL;

-- Each picture that a case has shown, with the first run and frame that showed it. The run may
-- since have been removed.
CREATE TABLE case_pictures (
    case_id   INTEGER NOT NULL REFERENCES cases,
    picture   BLOB NOT NULL,
    first_run INTEGER NOT NULL,
    frame     TEXT NOT NULL,
    -- The frame's place in playing order.
    place     INTEGER NOT NULL,
    PRIMARY KEY (case_id, picture)
) STRICT, WITHOUT ROWID;

CREATE INDEX runs_by_series ON runs (series, id);
CREATE INDEX verdicts_eventful ON verdicts (case_id, run_id, verdict) WHERE verdict != 0;
CREATE INDEX changes_grouped ON changes (listed_run, title, decision, severity DESC, id DESC)
    WHERE listed_run IS NOT NULL;

-- Kept by triggers, so that the size of the inbox costs nothing to tell.
CREATE TABLE inbox_counts (
    decision TEXT PRIMARY KEY,
    changes  INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
INSERT INTO inbox_counts SELECT decision, count(*) FROM changes WHERE listed_run IS NOT NULL GROUP BY 1;

CREATE TRIGGER inbox_inserted AFTER INSERT ON changes WHEN new.listed_run IS NOT NULL BEGIN
    INSERT INTO inbox_counts VALUES (new.decision, 1) ON CONFLICT DO UPDATE SET changes = changes + 1;
END;
CREATE TRIGGER inbox_updated AFTER UPDATE OF decision, listed_run ON changes BEGIN
    UPDATE inbox_counts SET changes = changes - 1 WHERE decision = old.decision AND old.listed_run IS NOT NULL;
    INSERT INTO inbox_counts SELECT new.decision, 1 WHERE new.listed_run IS NOT NULL
    ON CONFLICT DO UPDATE SET changes = changes + 1;
END;
CREATE TRIGGER inbox_deleted AFTER DELETE ON changes WHEN old.listed_run IS NOT NULL BEGIN
    UPDATE inbox_counts SET changes = changes - 1 WHERE decision = old.decision;
END;
