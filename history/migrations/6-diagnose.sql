-- The answers of bisections.

CREATE TABLE bisections (
    change_id INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
    -- A change that is squashed onto the main branch has another cause there.
    run_id    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    -- JSON: the guilty commit, or the ones that could not be told apart.
    commits   TEXT NOT NULL,
    PRIMARY KEY (change_id, run_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX bisections_by_run ON bisections (run_id);
