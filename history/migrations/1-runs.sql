-- Runs, their results and their verdicts. A run has two rows for each case, so those rows hold
-- only small numbers, and all that repeats from run to run is stored once, elsewhere.
-- Digests are 32-byte blobs, times are seconds since 1970, and `packed` is JSON under zstd.

CREATE TABLE builds (
    id     INTEGER PRIMARY KEY,
    digest BLOB NOT NULL,
    exe    TEXT NOT NULL,
    kind   TEXT NOT NULL,
    UNIQUE (digest, exe, kind)
) STRICT;

CREATE TABLE commits (
    id   INTEGER PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    -- No run before this one has the commit among its ancestors.
    first_listed_by INTEGER
) STRICT;

CREATE TABLE runs (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    series    TEXT NOT NULL,
    kind      TEXT NOT NULL,
    label     TEXT,
    build_id  INTEGER NOT NULL REFERENCES builds,
    commit_id INTEGER REFERENCES commits,
    subject   TEXT,
    branch    TEXT,
    off_main  INTEGER NOT NULL,
    -- On the main branch, and neither a bisect nor a repro run.
    is_baseline INTEGER NOT NULL,
    -- A regular run on the main branch, or the newest of its own branch.
    in_inbox  INTEGER NOT NULL,
    repo_url  TEXT,
    url       TEXT,
    key       TEXT UNIQUE,
    shards    INTEGER NOT NULL,
    -- Further attempts: allowed at one case, and still to be had in the whole run.
    confirm_attempts INTEGER NOT NULL,
    confirm_budget   INTEGER NOT NULL,
    origin    TEXT NOT NULL,
    -- How many rows `gc` has taken from it. `run_counts` still counts them.
    trimmed   INTEGER NOT NULL DEFAULT 0,
    started   INTEGER NOT NULL,
    updated   INTEGER NOT NULL
) STRICT;
CREATE INDEX runs_by_commit ON runs (commit_id);
CREATE INDEX runs_by_build ON runs (build_id);
CREATE INDEX runs_as_baselines ON runs (series, id, commit_id) WHERE is_baseline;

-- Only for runs that had a repository: ids of `commits`, nearest first, as little-endian u32.
CREATE TABLE run_ancestors (
    run_id  INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    commits BLOB NOT NULL
) STRICT;

CREATE TABLE targets (
    id   INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
) STRICT;

CREATE TABLE cases (
    id        INTEGER PRIMARY KEY,
    target_id INTEGER NOT NULL REFERENCES targets,
    name      TEXT NOT NULL,
    -- The name with its punycode decoded.
    display   TEXT NOT NULL,
    UNIQUE (target_id, name)
) STRICT;

-- A target as some run had it: settings, data digest and cases.
CREATE TABLE specs (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL UNIQUE,
    packed BLOB NOT NULL
) STRICT;

CREATE TABLE run_targets (
    run_id    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    target_id INTEGER NOT NULL REFERENCES targets,
    spec_id   INTEGER NOT NULL,
    filtered  INTEGER NOT NULL,
    PRIMARY KEY (run_id, target_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX run_targets_by_target ON run_targets (target_id, run_id);

-- Each distinct thing that a case has produced.
CREATE TABLE outputs (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    case_id   INTEGER NOT NULL REFERENCES cases,
    digest    BLOB NOT NULL,
    complete  INTEGER NOT NULL,
    -- The lowest number of a run that handed it in.
    first_run INTEGER NOT NULL,
    packed    BLOB NOT NULL,
    UNIQUE (case_id, digest)
) STRICT;
CREATE INDEX outputs_complete ON outputs (case_id) WHERE complete;

CREATE TABLE worker_names (
    id   INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
) STRICT;

-- What workers handed in.
CREATE TABLE results (
    run_id     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    case_id    INTEGER NOT NULL,
    attempt    INTEGER NOT NULL,
    output_id  INTEGER NOT NULL,
    millis     INTEGER NOT NULL,
    -- None where the result was reused from another run.
    worker_id  INTEGER,
    under_load INTEGER NOT NULL,
    -- What the receipt asked for: 0 nothing, 1 confirm, 2 alone.
    again      INTEGER NOT NULL DEFAULT 0,
    raw_log    BLOB,
    PRIMARY KEY (run_id, case_id, attempt)
) STRICT, WITHOUT ROWID;

CREATE TABLE comparisons (
    id     INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    packed BLOB NOT NULL
) STRICT;

-- A row for each planned or removed case. All but the plan is derived, and is made again when a
-- nearer baseline or a mask arrives. `verdict` and `outcome` hold the codes of the model's enums:
-- verdict 0 same, 1 not_run, 2 broken, 3 changed, 4 flaky, 5 removed, 6 new, 7 fixed.
CREATE TABLE verdicts (
    run_id    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    case_id   INTEGER NOT NULL,
    -- From 1; none for a removed case.
    shard     INTEGER,
    verdict   INTEGER NOT NULL DEFAULT 1,
    outcome   INTEGER NOT NULL DEFAULT 6,
    -- The attempt that stands for the case.
    output_id INTEGER,
    baseline  INTEGER,
    -- Only where frames were compared with another run than `baseline`.
    frames_baseline INTEGER,
    -- None where nothing differs.
    comparison_id INTEGER,
    change_id INTEGER,
    -- A bit for each of the model's notes.
    notes     INTEGER NOT NULL DEFAULT 0,
    in_doubt  INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (run_id, case_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX verdicts_by_change ON verdicts (change_id) WHERE change_id IS NOT NULL;
CREATE INDEX verdicts_with_change ON verdicts (run_id, change_id) WHERE change_id IS NOT NULL;
CREATE INDEX verdicts_flaky ON verdicts (case_id, run_id) WHERE verdict = 4;

-- Kept by triggers, so that a list of runs costs the same however many cases they have.
CREATE TABLE run_counts (
    run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    verdict  INTEGER NOT NULL,
    outcome  INTEGER NOT NULL,
    in_doubt INTEGER NOT NULL,
    cases    INTEGER NOT NULL,
    PRIMARY KEY (run_id, verdict, outcome, in_doubt)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER count_inserted AFTER INSERT ON verdicts BEGIN
    INSERT INTO run_counts VALUES (new.run_id, new.verdict, new.outcome, new.in_doubt, 1)
    ON CONFLICT DO UPDATE SET cases = cases + 1;
END;
CREATE TRIGGER count_updated AFTER UPDATE OF verdict, outcome, in_doubt ON verdicts BEGIN
    UPDATE run_counts SET cases = cases - 1
    WHERE (run_id, verdict, outcome, in_doubt) = (old.run_id, old.verdict, old.outcome, old.in_doubt);
    INSERT INTO run_counts VALUES (new.run_id, new.verdict, new.outcome, new.in_doubt, 1)
    ON CONFLICT DO UPDATE SET cases = cases + 1;
END;
CREATE TRIGGER count_deleted AFTER DELETE ON verdicts BEGIN
    UPDATE run_counts SET cases = cases - 1
    WHERE (run_id, verdict, outcome, in_doubt) = (old.run_id, old.verdict, old.outcome, old.in_doubt);
END;

-- A case's step from one output to another. Runs that make the same step share the row.
CREATE TABLE changes (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    digest    BLOB NOT NULL UNIQUE,
    case_id   INTEGER NOT NULL REFERENCES cases,
    verdict   INTEGER NOT NULL,
    -- The signatures of the two outputs.
    old       BLOB,
    new       BLOB NOT NULL,
    -- Whether it needs a review; a fix does not.
    news      INTEGER NOT NULL,
    severity  INTEGER NOT NULL,
    title     TEXT NOT NULL,
    -- That of its latest review.
    decision  TEXT NOT NULL DEFAULT 'undecided',
    -- A rejected change whose case has come right again.
    recovered INTEGER NOT NULL DEFAULT 0,
    -- The run under which the inbox shows it; none where it is not in the inbox.
    listed_run INTEGER
) STRICT;
CREATE INDEX changes_by_case ON changes (case_id, new);
CREATE INDEX changes_listed ON changes (decision, severity DESC, id DESC) WHERE listed_run IS NOT NULL;
CREATE INDEX changes_rejected ON changes (case_id) WHERE listed_run IS NOT NULL AND decision = 'rejected';

CREATE TABLE reviews (
    id        INTEGER PRIMARY KEY,
    change_id INTEGER NOT NULL REFERENCES changes,
    decision  TEXT NOT NULL,
    reviewer  TEXT NOT NULL,
    at        INTEGER NOT NULL,
    note      TEXT NOT NULL
) STRICT;
CREATE INDEX reviews_by_change ON reviews (change_id, id);
CREATE TRIGGER reviews_stay BEFORE DELETE ON reviews BEGIN
    SELECT RAISE(ABORT, 'reviews are only ever appended');
END;
CREATE TRIGGER reviews_stand BEFORE UPDATE ON reviews BEGIN
    SELECT RAISE(ABORT, 'reviews are only ever appended');
END;

-- Masks that reviewers drew, beside those of the target file.
CREATE TABLE masks (
    id         INTEGER PRIMARY KEY,
    target_id  INTEGER NOT NULL REFERENCES targets,
    -- None for the whole target.
    case_id    INTEGER REFERENCES cases,
    x          INTEGER NOT NULL,
    y          INTEGER NOT NULL,
    width      INTEGER NOT NULL,
    height     INTEGER NOT NULL,
    note       TEXT NOT NULL,
    added_by   TEXT NOT NULL,
    added      INTEGER NOT NULL,
    removed_by TEXT,
    removed    INTEGER
) STRICT;
CREATE INDEX masks_in_force ON masks (target_id) WHERE removed IS NULL;
