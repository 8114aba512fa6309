-- A lab of this format may have its blobs in a bucket, which older versions would take for lost.

-- The sandboxes in which workers say that they played a run's cases, in words.
CREATE TABLE run_sandboxes (
    run_id  INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    sandbox TEXT NOT NULL,
    PRIMARY KEY (run_id, sandbox)
) STRICT, WITHOUT ROWID;
