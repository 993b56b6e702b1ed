-- What format 3 adds. It rewrites no entry.

-- The number of records for each outcome is the sum of these rows. Each process has its own, so that none waits for another.
CREATE TABLE mannerbot.outcomes (
    job     integer,
    process bigint, -- 0 for what an earlier format held
    outcome text,
    records bigint NOT NULL,
    PRIMARY KEY (job, process, outcome)
);
INSERT INTO mannerbot.outcomes SELECT job, 0, outcome, count(*) FROM mannerbot.entries WHERE outcome IS NOT NULL GROUP BY job, outcome;

-- functions.sql makes these anew. A process of an earlier release that is still running then fails, and writes nothing more.
DROP FUNCTION IF EXISTS
    mannerbot.nanoseconds, mannerbot.lease, mannerbot.lent_entries, mannerbot.change_entry, mannerbot.commit, mannerbot.reopen;
DROP TYPE IF EXISTS mannerbot.host_name, mannerbot.host_update, mannerbot.entry_update, mannerbot.note_update, mannerbot.job_update;

UPDATE mannerbot.format SET version = 3;
