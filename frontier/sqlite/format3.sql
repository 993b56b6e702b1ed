-- What format 3 adds. It rewrites no entry, so it takes one pass over an old state.

-- The entries that a run's start and end look for.
CREATE INDEX entries_unsettled ON entries (id) WHERE open OR retry;

-- The number of records for each outcome.
CREATE TABLE outcomes (outcome TEXT PRIMARY KEY, records INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO outcomes SELECT outcome, count(*) FROM entries WHERE outcome IS NOT NULL GROUP BY outcome;

-- A body of exactly 1 MiB in entries may go on here, in parts of that size.
CREATE TABLE body_parts (key TEXT NOT NULL, number INTEGER NOT NULL, part BLOB NOT NULL, PRIMARY KEY (key, number));
