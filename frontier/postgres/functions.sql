-- Each change to the state is one call of round or reopen, with a short answer. So the server never holds
-- a lock while it waits for a client, and a frozen process hinders no other.
--
-- Locks are taken in one order, which rules out a deadlock: the process, hosts by id, notes by id, the job.
-- The planner's settings keep a plan that was made while the tables were tiny from scanning them once they are large.

CREATE FUNCTION mannerbot.nanoseconds(n bigint) RETURNS interval
LANGUAGE sql IMMUTABLE AS $$ SELECT ceil(n / 1000::float8) * interval '1 microsecond' $$;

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

-- change_entry applies one item of Done, Forget, Again or Found, and says by how much its queue grew,
-- and the outcomes of the records that it added and removed.
CREATE FUNCTION mannerbot.change_entry(
    the_job integer, the_host uuid, e mannerbot.entry_update, OUT growth integer, OUT added text, OUT removed text)
LANGUAGE plpgsql AS $$
DECLARE
    was record;
BEGIN
    growth := 0;
    SELECT depth, priority, queued, outcome INTO was FROM mannerbot.entries WHERE job = the_job AND host = the_host AND id = e.id;
    IF NOT FOUND THEN
        IF e.kind IN ('done', 'forget') THEN RETURN; END IF;
        INSERT INTO mannerbot.entries (job, host, id, key, url, depth, priority, data)
        VALUES (the_job, the_host, e.id, e.key, nullif(e.url, e.key), e.depth, e.priority, e.data);
        growth := 1;
    ELSIF e.kind = 'done' THEN
        UPDATE mannerbot.entries SET queued = queued AND depth < e.depth, priority = e.priority, data = e.data,
            outcome = e.outcome, open = e.open, retry = e.retry, record = e.record, facts = e.facts, body = e.body
        WHERE job = the_job AND host = the_host AND id = e.id;
        growth := -(was.queued AND was.depth >= e.depth)::integer;
        added := e.outcome;
        removed := was.outcome;
    ELSIF e.kind = 'forget' THEN
        DELETE FROM mannerbot.entries WHERE job = the_job AND host = the_host AND id = e.id;
        growth := -was.queued::integer;
        removed := was.outcome;
    ELSIF e.kind = 'again' THEN
        UPDATE mannerbot.entries SET queued = true, priority = e.priority, data = e.data
        WHERE job = the_job AND host = the_host AND id = e.id;
        growth := (NOT was.queued)::integer;
    ELSIF e.depth < was.depth OR was.queued AND e.priority > was.priority THEN
        UPDATE mannerbot.entries SET queued = true, depth = least(depth, e.depth), priority = greatest(priority, e.priority)
        WHERE job = the_job AND host = the_host AND id = e.id;
        growth := (NOT was.queued)::integer;
    END IF;
END $$;

-- commit applies updates to hosts that are locked.
CREATE FUNCTION mannerbot.commit(
    the_job integer, the_process bigint, ids uuid[], updates mannerbot.host_update[],
    entries mannerbot.entry_update[], notes mannerbot.note_update[], amended mannerbot.job_update[],
    OUT refused boolean[], OUT growth bigint)
LANGUAGE plpgsql AS $$
DECLARE
    grown integer[] := array_fill(0, ARRAY[cardinality(ids)]);
    added text[] := '{}';
    removed text[] := '{}';
    changed record;
    u mannerbot.host_update;
    e mannerbot.entry_update;
    j mannerbot.job_update;
BEGIN
    refused := '{}';
    growth := 0;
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
        changed := mannerbot.change_entry(the_job, ids[e.host], e);
        grown[e.host] := grown[e.host] + changed.growth;
        CONTINUE WHEN changed.added IS NOT DISTINCT FROM changed.removed;
        added := array_append(added, changed.added);
        removed := array_append(removed, changed.removed);
    END LOOP;
    IF cardinality(added) > 0 THEN
        INSERT INTO mannerbot.outcomes AS o
        SELECT the_job, the_process, outcome, sum(n)
        FROM (SELECT unnest(added), 1 UNION ALL SELECT unnest(removed), -1) AS changes (outcome, n)
        WHERE outcome IS NOT NULL GROUP BY outcome
        ON CONFLICT (job, process, outcome) DO UPDATE SET records = o.records + excluded.records;
    END IF;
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
END $$;

-- lend lends a host that is locked, unless somebody has it. A round that is sent again finds its own token.
CREATE FUNCTION mannerbot.lend(the_job integer, host uuid, ttl interval, least_delay bigint, new_holder text, new_token bigint)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    UPDATE mannerbot.hosts SET token = new_token, holder = new_holder, delay = greatest(delay, least_delay), expires = now() + ttl,
        due = greatest(not_before, now() + ttl + mannerbot.nanoseconds(greatest(delay, least_delay)))
    WHERE job = the_job AND id = host AND (token IN (0, new_token) OR due <= now());
    RETURN FOUND;
END $$;

-- lend_due lends the hosts that are due, and returns them with the times at which they were. It waits for no lock.
CREATE FUNCTION mannerbot.lend_due(
    the_job integer, most integer, ahead interval, ttl interval, least_delay bigint, new_holder text, new_token bigint,
    OUT lent uuid[], OUT lent_due timestamptz[])
LANGUAGE plpgsql AS $$
DECLARE
    of_parked boolean;
    host record;
BEGIN
    lent := '{}';
    FOREACH of_parked IN ARRAY '{false,true}'::boolean[] LOOP
        EXIT WHEN cardinality(lent) = most;
        IF of_parked AND lent = '{}' THEN
            PERFORM FROM mannerbot.hosts WHERE job = the_job AND has_entries AND NOT parked ORDER BY due LIMIT 1;
            EXIT WHEN NOT FOUND;
        END IF;
        FOR host IN
            SELECT id, due FROM mannerbot.hosts
            WHERE job = the_job AND has_entries AND parked = of_parked AND due <= now() + ahead AND (token = 0 OR due <= now())
            ORDER BY due LIMIT most - cardinality(lent) FOR UPDATE SKIP LOCKED
        LOOP
            CONTINUE WHEN NOT mannerbot.lend(the_job, host.id, ttl, least_delay, new_holder, new_token);
            lent := lent || host.id;
            lent_due := lent_due || host.due;
        END LOOP;
    END LOOP;
END $$;

-- round commits, leases and borrows. The hosts come sorted by id, and include the wanted ones.
-- Without updates, the serial is 0.
CREATE FUNCTION mannerbot.round(
    the_job integer, process bigint, the_serial bigint, hosts mannerbot.host_name[], updates mannerbot.host_update[],
    entries mannerbot.entry_update[], notes mannerbot.note_update[], amended mannerbot.job_update[],
    most integer, ahead interval, ttl interval, least_delay bigint, new_holder text, new_token bigint, wanted uuid[], delays bigint[],
    OUT refused boolean[], OUT growth bigint, OUT lent uuid[], OUT lent_due timestamptz[], OUT borrowed uuid[],
    OUT next mannerbot.hosts, OUT job_length integer)
LANGUAGE plpgsql SET enable_seqscan = off SET enable_sort = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    last_serial bigint := 0;
    ids uuid[] := '{}';
    h mannerbot.host_name;
BEGIN
    growth := 0;
    UPDATE mannerbot.processes SET holder = new_holder, alive_until = now() + ttl
    WHERE id = process AND new_holder <> '' AND (holder <> new_holder OR alive_until < now() + ttl * 0.75);
    IF the_serial > 0 THEN
        SELECT serial, stale, queued INTO STRICT last_serial, refused, growth FROM mannerbot.processes WHERE id = process FOR UPDATE;
    END IF;

    FOREACH h IN ARRAY hosts LOOP
        PERFORM FROM mannerbot.hosts WHERE job = the_job AND id = h.id FOR UPDATE;
        IF NOT FOUND THEN
            INSERT INTO mannerbot.hosts (job, id, name) VALUES (the_job, h.id, h.name)
            ON CONFLICT (job, id) DO UPDATE SET name = h.name; -- which locks it
        END IF;
        ids := ids || h.id;
    END LOOP;

    IF the_serial > last_serial THEN
        SELECT * INTO refused, growth FROM mannerbot.commit(the_job, process, ids, updates, entries, notes, amended);
        UPDATE mannerbot.processes SET serial = the_serial, stale = refused, queued = growth WHERE id = process;
    END IF;
    SELECT * INTO lent, lent_due FROM mannerbot.lend_due(the_job, most, ahead, ttl, least_delay, new_holder, new_token);
    FOR i IN 1 .. cardinality(wanted) LOOP
        CONTINUE WHEN wanted[i] = ANY (lent);
        CONTINUE WHEN NOT mannerbot.lend(the_job, wanted[i], ttl, delays[i], new_holder, new_token);
        borrowed := borrowed || wanted[i];
    END LOOP;
    SELECT * INTO next FROM mannerbot.hosts WHERE job = the_job AND has_entries AND NOT parked ORDER BY due LIMIT 1;
    SELECT amendments INTO job_length FROM mannerbot.jobs WHERE id = the_job;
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
