-- The builds that were imported from ImageDiff, which numbers them for each target.
CREATE TABLE imported_builds (
    target_id INTEGER NOT NULL REFERENCES targets,
    number    INTEGER NOT NULL,
    -- Of the frames in its folder, to tell whether that has changed since.
    content   BLOB NOT NULL,
    -- None once `gc` has removed the run. The row stays, so that it is not imported again.
    run_id    INTEGER REFERENCES runs ON DELETE SET NULL,
    PRIMARY KEY (target_id, number)
) STRICT, WITHOUT ROWID;
CREATE INDEX imported_builds_by_number ON imported_builds (number);
CREATE INDEX imported_builds_by_run ON imported_builds (run_id);
