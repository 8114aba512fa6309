-- The detection catalogue.

CREATE TABLE editions (
    id       INTEGER PRIMARY KEY,  -- in the order of arrival, which is the order of export
    edition  TEXT NOT NULL UNIQUE, -- the name that people and targets use; an edit keeps it
    revision INTEGER NOT NULL,     -- the id of its latest change
    engine   TEXT NOT NULL,
    game_id  TEXT NOT NULL,
    words    TEXT NOT NULL,        -- what a search looks through, in lower case
    entry    TEXT NOT NULL         -- JSON
) STRICT;
CREATE INDEX editions_by_game ON editions (game_id);

-- Only ever appended to. What a change made is what the edition's next change replaced, or else
-- the edition as it stands, so an import stores each entry once.
CREATE TABLE edition_changes (
    id       INTEGER PRIMARY KEY,
    edition  TEXT NOT NULL,
    action   TEXT NOT NULL,
    made_by  TEXT NOT NULL,
    made     INTEGER NOT NULL,
    source   TEXT,                 -- the name of the file that was imported
    replaced TEXT                  -- JSON: the entry before this change
) STRICT;
CREATE INDEX edition_changes_by_edition ON edition_changes (edition);
