-- Each change to the state is one call of one of these functions, with a short answer. So the server never holds
-- a lock while it waits for a client, and a frozen process hinders no other.
--
-- Locks are taken in one order, which rules out a deadlock: the process, hosts by id, notes by id, the job.
-- The planner's settings keep a plan that was made while the tables were tiny from scanning them once they are large.

CREATE FUNCTION mannerbot.nanoseconds(n bigint) RETURNS interval
LANGUAGE sql IMMUTABLE AS $$ SELECT ceil(n / 1000::float8) * interval '1 microsecond' $$;

CREATE FUNCTION mannerbot.lease(
    the_job integer, process bigint, most integer, ttl interval, least_delay bigint, new_holder text, new_token bigint,
    OUT lent uuid[], OUT next mannerbot.hosts, OUT job_length integer)
LANGUAGE plpgsql SET enable_seqscan = off SET enable_sort = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    of_parked boolean;
    host uuid;
BEGIN
    UPDATE mannerbot.processes SET holder = new_holder, alive_until = now() + ttl
    WHERE id = process AND new_holder <> '' AND (holder <> new_holder OR alive_until < now() + ttl * 0.75);

    lent := '{}';
    SELECT * INTO next FROM mannerbot.hosts WHERE job = the_job AND has_entries AND NOT parked ORDER BY due LIMIT 1;
    IF FOUND THEN
        FOREACH of_parked IN ARRAY '{false,true}'::boolean[] LOOP
            FOR host IN
                SELECT id FROM mannerbot.hosts WHERE job = the_job AND has_entries AND parked = of_parked AND due <= now()
                ORDER BY due LIMIT most - cardinality(lent) FOR UPDATE SKIP LOCKED
            LOOP
                UPDATE mannerbot.hosts SET token = new_token, holder = new_holder, delay = greatest(delay, least_delay),
                    expires = now() + ttl, due = now() + ttl + mannerbot.nanoseconds(greatest(delay, least_delay))
                WHERE job = the_job AND id = host;
                lent := lent || host;
            END LOOP;
        END LOOP;
    END IF;
    IF lent <> '{}' THEN
        SELECT * INTO next FROM mannerbot.hosts WHERE job = the_job AND has_entries AND NOT parked ORDER BY due LIMIT 1;
    END IF;
    SELECT amendments INTO job_length FROM mannerbot.jobs WHERE id = the_job;
END $$;

-- lent_entries returns the front of each lent host's queue, host by host. It locks nothing.
CREATE FUNCTION mannerbot.lent_entries(the_job integer, lent uuid[], the_token bigint, with_delay integer, without_delay integer)
RETURNS TABLE (h mannerbot.hosts, e mannerbot.entries)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_sort = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    the_host uuid;
BEGIN
    FOREACH the_host IN ARRAY lent LOOP
        SELECT * INTO h FROM mannerbot.hosts WHERE job = the_job AND id = the_host AND token = the_token;
        CONTINUE WHEN NOT FOUND;
        RETURN QUERY SELECT h, entries FROM mannerbot.entries WHERE job = the_job AND host = the_host AND queued
            ORDER BY priority DESC, depth, age LIMIT CASE WHEN h.delay > 0 THEN with_delay ELSE without_delay END;
    END LOOP;
END $$;

-- A commit comes in these parts. "part_of" and "host" count from 1 in its arrays of updates and hosts.
-- The intervals count from now.
CREATE TYPE mannerbot.host_name AS (id uuid, name text);
CREATE TYPE mannerbot.host_update AS (
    token bigint, host integer, not_before interval, due interval, expires interval,
    delay bigint, parked boolean, why text, state bytea);
CREATE TYPE mannerbot.entry_update AS (
    part_of integer, kind text, host integer, id uuid, key text, url text, depth integer, priority integer, data bytea,
    outcome text, open boolean, retry boolean, record bytea, facts bytea, body bytea);
CREATE TYPE mannerbot.note_update AS (part_of integer, id uuid, value bytea);
CREATE TYPE mannerbot.job_update AS (part_of integer, amendment bytea);

-- change_entry applies one item of Done, Forget, Again or Found, and returns by how much its queue grew.
CREATE FUNCTION mannerbot.change_entry(the_job integer, the_host uuid, e mannerbot.entry_update) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    was record;
BEGIN
    SELECT depth, priority, queued INTO was FROM mannerbot.entries WHERE job = the_job AND host = the_host AND id = e.id;
    IF NOT FOUND THEN
        IF e.kind IN ('done', 'forget') THEN RETURN 0; END IF;
        INSERT INTO mannerbot.entries (job, host, id, key, url, depth, priority, data)
        VALUES (the_job, the_host, e.id, e.key, nullif(e.url, e.key), e.depth, e.priority, e.data);
        RETURN 1;
    ELSIF e.kind = 'done' THEN
        UPDATE mannerbot.entries SET queued = queued AND depth < e.depth, priority = e.priority, data = e.data,
            outcome = e.outcome, open = e.open, retry = e.retry, record = e.record, facts = e.facts, body = e.body
        WHERE job = the_job AND host = the_host AND id = e.id;
        RETURN -(was.queued AND was.depth >= e.depth)::integer;
    ELSIF e.kind = 'forget' THEN
        DELETE FROM mannerbot.entries WHERE job = the_job AND host = the_host AND id = e.id;
        RETURN -was.queued::integer;
    ELSIF e.kind = 'again' THEN
        UPDATE mannerbot.entries SET queued = true, priority = e.priority, data = e.data
        WHERE job = the_job AND host = the_host AND id = e.id;
    ELSIF e.depth < was.depth OR was.queued AND e.priority > was.priority THEN
        UPDATE mannerbot.entries SET queued = true, depth = least(depth, e.depth), priority = greatest(priority, e.priority)
        WHERE job = the_job AND host = the_host AND id = e.id;
    ELSE
        RETURN 0;
    END IF;
    RETURN (NOT was.queued)::integer;
END $$;

CREATE FUNCTION mannerbot.commit(
    the_job integer, process bigint, the_serial bigint, hosts mannerbot.host_name[], updates mannerbot.host_update[],
    entries mannerbot.entry_update[], notes mannerbot.note_update[], amended mannerbot.job_update[],
    OUT refused boolean[], OUT growth bigint)
LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    last_serial bigint;
    ids uuid[] := '{}';
    grown integer[] := '{}';
    h mannerbot.host_name;
    u mannerbot.host_update;
    e mannerbot.entry_update;
    j mannerbot.job_update;
BEGIN
    SELECT serial, stale, queued INTO STRICT last_serial, refused, growth FROM mannerbot.processes WHERE id = process FOR UPDATE;
    IF last_serial >= the_serial THEN RETURN; END IF;
    refused := '{}';
    growth := 0;

    -- The hosts come sorted by id.
    FOREACH h IN ARRAY hosts LOOP
        PERFORM FROM mannerbot.hosts WHERE job = the_job AND id = h.id FOR UPDATE;
        IF NOT FOUND THEN
            INSERT INTO mannerbot.hosts (job, id, name) VALUES (the_job, h.id, h.name)
            ON CONFLICT (job, id) DO UPDATE SET name = h.name; -- which locks it
        END IF;
        ids := ids || h.id;
        grown := grown || 0;
    END LOOP;

    FOREACH u IN ARRAY updates LOOP
        IF u.token <> 0 THEN
            UPDATE mannerbot.hosts SET token = CASE WHEN u.expires IS NULL THEN 0 ELSE token END, expires = now() + u.expires,
                not_before = now() + u.not_before, due = coalesce(now() + greatest(u.due, u.not_before), 'epoch'),
                delay = u.delay, parked = u.parked, why = u.why, state = u.state
            WHERE job = the_job AND id = ids[u.host] AND token = u.token;
        END IF;
        refused := refused || (u.token <> 0 AND NOT FOUND);
    END LOOP;

    FOREACH e IN ARRAY entries LOOP
        CONTINUE WHEN refused[e.part_of];
        grown[e.host] := grown[e.host] + mannerbot.change_entry(the_job, ids[e.host], e);
    END LOOP;
    FOR i IN 1 .. cardinality(ids) LOOP
        CONTINUE WHEN grown[i] = 0;
        UPDATE mannerbot.hosts SET queued = queued + grown[i] WHERE job = the_job AND id = ids[i];
        growth := growth + grown[i];
    END LOOP;

    IF cardinality(notes) > 0 THEN
        INSERT INTO mannerbot.notes (job, id, value)
        SELECT DISTINCT ON (id) the_job, id, value FROM unnest(notes) WHERE NOT refused[part_of] ORDER BY id, part_of DESC
        ON CONFLICT (job, id) DO UPDATE SET value = excluded.value;
    END IF;
    FOREACH j IN ARRAY amended LOOP
        CONTINUE WHEN refused[j.part_of];
        WITH counted AS (UPDATE mannerbot.jobs SET amendments = amendments + 1 WHERE id = the_job RETURNING amendments)
        INSERT INTO mannerbot.amendments SELECT the_job, amendments, j.amendment FROM counted;
    END LOOP;

    UPDATE mannerbot.processes SET serial = the_serial, stale = refused, queued = growth WHERE id = process;
END $$;

CREATE FUNCTION mannerbot.reopen(the_job integer, near interval, every_record boolean, mark_open boolean) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    locked uuid[];
BEGIN
    -- Every process that joins a fleet comes here, so only the hosts that will change are locked.
    locked := ARRAY(
        SELECT id FROM mannerbot.hosts
        WHERE job = the_job AND id IN (
            SELECT id FROM mannerbot.hosts WHERE job = the_job AND (every_record OR token = 0 AND (parked OR due > greatest(not_before, now())))
            UNION SELECT host FROM mannerbot.entries WHERE job = the_job AND retry AND NOT (queued AND open))
        ORDER BY id FOR UPDATE);

    WITH requeued AS (
        UPDATE mannerbot.entries SET queued = true, open = open OR retry OR mark_open
        WHERE job = the_job AND host IN (SELECT unnest(locked)) AND NOT queued AND outcome IS NOT NULL AND (retry OR every_record)
        RETURNING host)
    UPDATE mannerbot.hosts SET queued = queued + added
    FROM (SELECT host, count(*) AS added FROM requeued GROUP BY host) AS counted WHERE job = the_job AND id = counted.host;

    UPDATE mannerbot.entries SET open = true
    WHERE job = the_job AND host IN (SELECT unnest(locked)) AND NOT open AND outcome IS NOT NULL AND (retry OR every_record AND mark_open);

    UPDATE mannerbot.hosts SET due = coalesce(not_before, 'epoch'), parked = parked AND coalesce(not_before > now() + near, false)
    WHERE job = the_job AND id IN (SELECT unnest(locked)) AND token = 0;
END $$;
