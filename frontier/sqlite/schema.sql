-- Formats 1 and 2, to which format3.sql adds. Times are nanoseconds since 1970, with 0 for none, and durations are nanoseconds.

CREATE TABLE hosts (
    id         INTEGER PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE,
    queued     INTEGER NOT NULL DEFAULT 0, -- the number of its queued entries
    not_before INTEGER NOT NULL DEFAULT 0,
    due        INTEGER NOT NULL,           -- while it is lent, the end of the lease plus the delay
    delay      INTEGER NOT NULL DEFAULT 0,
    parked     INTEGER NOT NULL DEFAULT 0,
    why        TEXT NOT NULL DEFAULT '',
    state      BLOB,
    token      INTEGER NOT NULL DEFAULT 0, -- 0 unless it is lent
    holder     TEXT NOT NULL DEFAULT '',
    expires    INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX hosts_due ON hosts (parked, due) WHERE queued > 0;

CREATE TABLE entries (
    id       INTEGER PRIMARY KEY,
    key      TEXT NOT NULL UNIQUE,
    url      TEXT,                       -- NULL if it is the key
    host     INTEGER NOT NULL,
    depth    INTEGER NOT NULL,
    priority INTEGER NOT NULL,
    data     BLOB,
    queued   INTEGER NOT NULL DEFAULT 1,
    outcome  TEXT,                       -- NULL if there is no record
    open     INTEGER NOT NULL DEFAULT 0,
    retry    INTEGER NOT NULL DEFAULT 0,
    record   BLOB,
    facts    BLOB,
    body     BLOB
);
CREATE INDEX entries_queue ON entries (host, priority DESC, depth) WHERE queued;

CREATE TABLE notes (key TEXT PRIMARY KEY, value BLOB);

CREATE TABLE job (id INTEGER PRIMARY KEY, amendment BLOB);

-- The process that has the state open, and when it counts as dead.
CREATE TABLE holders (name TEXT PRIMARY KEY, alive_until INTEGER NOT NULL);

-- For people who query a state: one JSON object for each URL.
CREATE VIEW records AS SELECT CAST(record AS TEXT) AS json FROM entries WHERE record IS NOT NULL;
