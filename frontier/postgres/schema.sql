-- Formats 1 and 2, to which format3.sql adds.
-- A host, key or note is indexed by 128 bits of its SHA-256, because an index cannot hold long text.
-- Hosts and entries are keyed by job and host, and no query joins two hosts, so both can be split by host.

DO $$ BEGIN
    -- IF NOT EXISTS would need the right to make a schema even where one is there.
    IF to_regnamespace('mannerbot') IS NULL THEN CREATE SCHEMA mannerbot; END IF;
END $$;

-- This comes first: of several processes that start at once, all but one wait here and then fail.
CREATE TABLE mannerbot.format AS SELECT 1 AS version;

CREATE TABLE mannerbot.jobs (
    id         integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name       text NOT NULL UNIQUE,
    amendments integer NOT NULL DEFAULT 0
);

CREATE TABLE mannerbot.amendments (
    job       integer,
    number    integer, -- from 1
    amendment bytea,
    PRIMARY KEY (job, number)
);

-- One row for each time that a job was opened for a crawl.
CREATE TABLE mannerbot.processes (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    job         integer NOT NULL,
    holder      text NOT NULL DEFAULT '',
    alive_until timestamptz NOT NULL DEFAULT now(),
    -- Its last commit and that one's receipt, in case the answer is lost.
    serial      bigint NOT NULL DEFAULT 0,
    stale       boolean[],
    queued      bigint
);

-- Whoever changes an entry holds the lock on its host's row.
CREATE TABLE mannerbot.hosts (
    job         integer,
    id          uuid,
    name        text NOT NULL,
    queued      bigint NOT NULL DEFAULT 0,
    has_entries boolean GENERATED ALWAYS AS (queued > 0) STORED, -- spares the index most changes of queued
    not_before  timestamptz,
    due         timestamptz NOT NULL DEFAULT now(), -- while it is lent, the end of the lease plus the delay
    delay       bigint NOT NULL DEFAULT 0,          -- nanoseconds
    parked      boolean NOT NULL DEFAULT false,
    why         text NOT NULL DEFAULT '',
    state       bytea,
    token       bigint NOT NULL DEFAULT 0,          -- 0 unless it is lent
    holder      text NOT NULL DEFAULT '',
    expires     timestamptz,
    PRIMARY KEY (job, id)
) WITH (fillfactor = 70);
CREATE INDEX hosts_due ON mannerbot.hosts (job, parked, due) WHERE has_entries;

CREATE TABLE mannerbot.entries (
    age      bigint GENERATED ALWAYS AS IDENTITY,
    job      integer,
    depth    integer NOT NULL,
    priority integer NOT NULL,
    host     uuid,
    id       uuid,
    queued   boolean NOT NULL DEFAULT true,
    open     boolean NOT NULL DEFAULT false,
    retry    boolean NOT NULL DEFAULT false,
    key      text NOT NULL,
    url      text, -- NULL if it is the key
    data     bytea,
    outcome  text, -- NULL if there is no record
    record   bytea,
    facts    bytea,
    body     bytea,
    PRIMARY KEY (job, host, id)
);
CREATE INDEX entries_queue ON mannerbot.entries (job, host, priority DESC, depth, age) WHERE queued;
CREATE INDEX entries_recorded ON mannerbot.entries (job, age) WHERE outcome IS NOT NULL;
CREATE INDEX entries_unsettled ON mannerbot.entries (job, age) WHERE open OR retry;

CREATE TABLE mannerbot.notes (
    job   integer,
    id    uuid,
    value bytea,
    PRIMARY KEY (job, id)
);

-- For people who query a state: one JSON object for each URL.
CREATE VIEW mannerbot.records AS
SELECT jobs.name AS job, convert_from(record, 'UTF8')::json AS json
FROM mannerbot.entries JOIN mannerbot.jobs ON jobs.id = entries.job
WHERE outcome IS NOT NULL AND record IS NOT NULL;
