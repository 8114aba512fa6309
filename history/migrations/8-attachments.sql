-- What is kept beside an output to be looked at, and is never judged.

CREATE TABLE attachments (
    output_id INTEGER NOT NULL REFERENCES outputs ON DELETE CASCADE,
    -- 'sound': a WAV file, whose subject is the digest of the track that it goes with, and which
    -- serves every output with that track. 'states': the engine's, whose subject is their frame or
    -- moment, or '' for all of a play. 'words': a JSON list of lines on the engine, whose subject is
    -- the id of the comparison that they explain.
    kind      TEXT NOT NULL,
    subject   TEXT NOT NULL,
    blob      BLOB,
    words     TEXT,
    PRIMARY KEY (output_id, kind, subject)
) STRICT, WITHOUT ROWID;
CREATE INDEX attachments_of_sound ON attachments (subject) WHERE kind = 'sound';
