-- A state of format 2, as pg_dump wrote it. Never edit it.

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA mannerbot;

CREATE TYPE mannerbot.entry_update AS (
	part_of integer,
	kind text,
	host integer,
	id uuid,
	key text,
	url text,
	depth integer,
	priority integer,
	data bytea,
	outcome text,
	open boolean,
	retry boolean,
	record bytea,
	facts bytea,
	body bytea
);

CREATE TYPE mannerbot.host_name AS (
	id uuid,
	name text
);

CREATE TYPE mannerbot.host_update AS (
	token bigint,
	host integer,
	not_before interval,
	due interval,
	expires interval,
	delay bigint,
	parked boolean,
	why text,
	state bytea
);

CREATE TYPE mannerbot.job_update AS (
	part_of integer,
	amendment bytea
);

CREATE TYPE mannerbot.note_update AS (
	part_of integer,
	id uuid,
	value bytea
);

CREATE FUNCTION mannerbot.change_entry(the_job integer, the_host uuid, e mannerbot.entry_update) RETURNS integer
    LANGUAGE plpgsql
    AS $$
DECLARE
    was record;
BEGIN
    SELECT depth, priority, queued INTO was FROM mannerbot.entries WHERE job = the_job AND host = the_host AND id = e.id;
    IF NOT FOUND THEN
        IF e.kind = 'done' THEN RETURN 0; END IF;
        INSERT INTO mannerbot.entries (job, host, id, key, url, depth, priority, data)
        VALUES (the_job, the_host, e.id, e.key, nullif(e.url, e.key), e.depth, e.priority, e.data);
        RETURN 1;
    ELSIF e.kind = 'done' THEN
        UPDATE mannerbot.entries SET queued = queued AND depth < e.depth, priority = e.priority, data = e.data,
            outcome = e.outcome, open = e.open, retry = e.retry, record = e.record, facts = e.facts, body = e.body
        WHERE job = the_job AND host = the_host AND id = e.id;
        RETURN -(was.queued AND was.depth >= e.depth)::integer;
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

CREATE FUNCTION mannerbot.commit(the_job integer, process bigint, the_serial bigint, hosts mannerbot.host_name[], updates mannerbot.host_update[], entries mannerbot.entry_update[], notes mannerbot.note_update[], amended mannerbot.job_update[], OUT refused boolean[], OUT growth bigint) RETURNS record
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE mannerbot.hosts (
    job integer NOT NULL,
    id uuid NOT NULL,
    name text NOT NULL,
    queued bigint DEFAULT 0 NOT NULL,
    has_entries boolean GENERATED ALWAYS AS ((queued > 0)) STORED,
    not_before timestamp with time zone,
    due timestamp with time zone DEFAULT now() NOT NULL,
    delay bigint DEFAULT 0 NOT NULL,
    parked boolean DEFAULT false NOT NULL,
    why text DEFAULT ''::text NOT NULL,
    state bytea,
    token bigint DEFAULT 0 NOT NULL,
    holder text DEFAULT ''::text NOT NULL,
    expires timestamp with time zone
)
WITH (fillfactor='70');

CREATE FUNCTION mannerbot.lease(the_job integer, process bigint, most integer, ttl interval, least_delay bigint, new_holder text, new_token bigint, OUT lent uuid[], OUT next mannerbot.hosts, OUT job_length integer) RETURNS record
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE TABLE mannerbot.entries (
    age bigint NOT NULL,
    job integer NOT NULL,
    depth integer NOT NULL,
    priority integer NOT NULL,
    host uuid NOT NULL,
    id uuid NOT NULL,
    queued boolean DEFAULT true NOT NULL,
    open boolean DEFAULT false NOT NULL,
    retry boolean DEFAULT false NOT NULL,
    key text NOT NULL,
    url text,
    data bytea,
    outcome text,
    record bytea,
    facts bytea,
    body bytea
);

CREATE FUNCTION mannerbot.lent_entries(the_job integer, lent uuid[], the_token bigint, with_delay integer, without_delay integer) RETURNS TABLE(h mannerbot.hosts, e mannerbot.entries)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE FUNCTION mannerbot.nanoseconds(n bigint) RETURNS interval
    LANGUAGE sql IMMUTABLE
    AS $$ SELECT ceil(n / 1000::float8) * interval '1 microsecond' $$;

CREATE FUNCTION mannerbot.reopen(the_job integer, near interval, every_record boolean, mark_open boolean) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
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

CREATE TABLE mannerbot.amendments (
    job integer NOT NULL,
    number integer NOT NULL,
    amendment bytea
);

ALTER TABLE mannerbot.entries ALTER COLUMN age ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME mannerbot.entries_age_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE mannerbot.format (
    version integer
);

CREATE TABLE mannerbot.jobs (
    id integer NOT NULL,
    name text NOT NULL,
    amendments integer DEFAULT 0 NOT NULL
);

ALTER TABLE mannerbot.jobs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME mannerbot.jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE mannerbot.notes (
    job integer NOT NULL,
    id uuid NOT NULL,
    value bytea
);

CREATE TABLE mannerbot.processes (
    id bigint NOT NULL,
    job integer NOT NULL,
    holder text DEFAULT ''::text NOT NULL,
    alive_until timestamp with time zone DEFAULT now() NOT NULL,
    serial bigint DEFAULT 0 NOT NULL,
    stale boolean[],
    queued bigint
);

ALTER TABLE mannerbot.processes ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME mannerbot.processes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE VIEW mannerbot.records AS
 SELECT jobs.name AS job,
    (convert_from(entries.record, 'UTF8'::name))::json AS json
   FROM (mannerbot.entries
     JOIN mannerbot.jobs ON ((jobs.id = entries.job)))
  WHERE ((entries.outcome IS NOT NULL) AND (entries.record IS NOT NULL));

INSERT INTO mannerbot.amendments VALUES (1, 1, '\x7b2273657474696e6773223a7b226167656e7473223a5b226f776e225d2c2264656c6179223a2d312c2273636f7065223a2270617468222c226b6565705f626f64696573223a747275652c22696e7370656374223a747275652c2269676e6f72655f706172616d73223a5b2275746d225d2c2274657874223a226d61726b646f776e222c2264726f70223a5b222e6164225d2c22617373657473223a747275657d2c227365656473223a5b22687474703a2f2f612e746573742f73686f702f225d7d');

INSERT INTO mannerbot.entries OVERRIDING SYSTEM VALUE VALUES (1, 1, 0, 0, '52dcf5ee-b77a-59de-2eb7-221158d2316a', '1bdc606f-c89a-9016-daf7-fa7354fa6e8c', false, false, false, 'http://a.test/shop/', NULL, '\x7b2273656564223a747275657d', 'fetched', '\x7b2275726c223a22687474703a2f2f612e746573742f73686f702f222c226f7574636f6d65223a2266657463686564222c226465707468223a302c2266726f6d223a22222c22737461747573223a3230302c22636f6e74656e745f74797065223a22746578742f68746d6c222c226279746573223a3131342c227469746c65223a22486f6d65222c2274657874223a22232053656564735c6e5c6e215b5d28687474703a2f2f612e746573742f6c65656b2e706e67295b4c65656b5d28687474703a2f2f612e746573742f73686f702f6c65656b3f75746d3d3129222c2268617368223a2238643332663934653532633962323430373533663533376162306162643738636232373162356133313633646331306335336535336363366366353563633962222c2274696d65223a22323032362d31322d32375430303a32383a30322e34345a222c227365636f6e6473223a302e3030303033327d', '\x7b2265746167223a225c22315c22222c22646967657374223a31343631303137323538343032373036313733352c226c696e6b73223a5b222f73686f702f6c65656b225d2c22696e73706563746564223a747275652c227265736f7572636573223a5b7b226b696e64223a22696d616765222c2275726c223a222f6c65656b2e706e67227d5d2c2264657461696c73223a7b22636f6e74656e74223a31323731333534303034323734323031333931362c22776f726473223a337d7d', '\x436f6e74656e742d547970653a20746578742f68746d6c0d0a457461673a202231220d0a0d0a3c7469746c653e486f6d653c2f7469746c653e3c6d61696e3e3c68313e53656564733c2f68313e3c7020636c6173733d61643e427579213c2f703e3c696d67207372633d2f6c65656b2e706e673e3c6120687265663d226c65656b3f75746d3d31223e4c65656b3c2f613e3c2f6d61696e3e');
INSERT INTO mannerbot.entries OVERRIDING SYSTEM VALUE VALUES (2, 1, 0, 0, '52dcf5ee-b77a-59de-2eb7-221158d2316a', '0681a778-c006-00e8-5604-7f54938a811c', true, false, false, 'probe * http://a.test/ads.txt', 'http://a.test/ads.txt', '\x7b226b696e64223a2270726f6265227d', NULL, NULL, NULL, NULL);
INSERT INTO mannerbot.entries OVERRIDING SYSTEM VALUE VALUES (3, 1, 1, 0, '52dcf5ee-b77a-59de-2eb7-221158d2316a', '8c281187-7b95-5dd7-5446-987c065050fa', true, false, false, 'http://a.test/shop/leek', NULL, '\x7b2266726f6d223a22687474703a2f2f612e746573742f73686f702f227d', NULL, NULL, NULL, NULL);
INSERT INTO mannerbot.entries OVERRIDING SYSTEM VALUE VALUES (4, 1, 1, 1, '52dcf5ee-b77a-59de-2eb7-221158d2316a', '1f84924c-4471-7f7a-96cb-a73788acea4a', true, false, false, 'http://a.test/leek.png', NULL, '\x7b226b696e64223a226173736574222c2266726f6d223a22687474703a2f2f612e746573742f73686f702f227d', NULL, NULL, NULL, NULL);
INSERT INTO mannerbot.entries OVERRIDING SYSTEM VALUE VALUES (5, 1, 1, 0, '52dcf5ee-b77a-59de-2eb7-221158d2316a', 'f54dd185-082d-07aa-221e-1700a7e05885', true, false, false, 'request 987a6cce36791d50c6a3c834b4b4c457 http://a.test/search', 'http://a.test/search', '\x7b2266726f6d223a22687474703a2f2f612e746573742f73686f702f222c226164646564223a747275652c2272657175657374223a7b226d6574686f64223a22504f5354222c22686561646572223a7b22436f6e74656e742d54797065223a5b226170706c69636174696f6e2f782d7777772d666f726d2d75726c656e636f646564225d7d2c22626f6479223a22635431735a575672227d7d', NULL, NULL, NULL, NULL);
INSERT INTO mannerbot.entries OVERRIDING SYSTEM VALUE VALUES (6, 1, 1, 1048577, '52dcf5ee-b77a-59de-2eb7-221158d2316a', 'c0f5f7bf-438d-91d0-9f7e-4043ca05420d', true, false, false, 'claim 37f77c2747321eee55906a1386efd5a0 http://a.test/shop/leek', 'http://a.test/shop/leek', '\x7b226b696e64223a22636c61696d222c22636c61696d6564223a7b226b6579223a22687474703a2f2f612e746573742f73686f702f6c65656b222c227461736b223a7b2266726f6d223a22687474703a2f2f612e746573742f73686f702f222c226164646564223a747275652c2272657175657374223a7b226c6162656c223a226974656d222c2264617461223a327d7d7d7d', NULL, NULL, NULL, NULL);
INSERT INTO mannerbot.entries OVERRIDING SYSTEM VALUE VALUES (7, 1, 1, 1048577, '52dcf5ee-b77a-59de-2eb7-221158d2316a', 'a51a671f-66c7-a3a9-632c-188ac1974abd', true, false, false, 'claim cc2e2b394a243e85abe7070acfe597a8 http://a.test/list.csv', 'http://a.test/list.csv', '\x7b226b696e64223a22636c61696d222c22636c61696d6564223a7b226b6579223a22687474703a2f2f612e746573742f6c6973742e637376222c227461736b223a7b226b696e64223a22646f776e6c6f6164222c2266726f6d223a22687474703a2f2f612e746573742f73686f702f222c226164646564223a747275652c2272657175657374223a7b22736176655f6173223a226c6973742e637376227d7d7d7d', NULL, NULL, NULL, NULL);
INSERT INTO mannerbot.entries OVERRIDING SYSTEM VALUE VALUES (8, 1, 1, 0, '52dcf5ee-b77a-59de-2eb7-221158d2316a', 'd76818b2-54dc-82c2-56ac-478427e7ab1b', true, false, false, 'http://a.test/list.csv', NULL, '\x7b226b696e64223a22646f776e6c6f6164222c2266726f6d223a22687474703a2f2f612e746573742f73686f702f222c226164646564223a747275652c2272657175657374223a7b22736176655f6173223a226c6973742e637376227d7d', NULL, NULL, NULL, NULL);

INSERT INTO mannerbot.format VALUES (2);

INSERT INTO mannerbot.hosts VALUES (1, '52dcf5ee-b77a-59de-2eb7-221158d2316a', 'a.test', 7, DEFAULT, '2026-12-27 00:28:02.440741+00', '2026-12-27 00:28:02.440741+00', 0, false, '', '\x7b2270616365223a7b7d7d', 0, 'sample', NULL);

INSERT INTO mannerbot.jobs OVERRIDING SYSTEM VALUE VALUES (1, 'default', 1);

INSERT INTO mannerbot.notes VALUES (1, '8a784ec2-14fd-d661-9320-0dd10a117f8b', '\x7b226f726967696e223a22687474703a2f2f612e74657374222c22636f7079223a7b22737461747573223a3430342c2265787069726573223a22323032362d31322d32385430303a32383a30322e3434303236323738345a222c2274646d726570223a6e756c6c7d2c22616e737765726564223a22323032362d31322d32375430303a32383a30322e3434303236333431385a227d');

INSERT INTO mannerbot.processes OVERRIDING SYSTEM VALUE VALUES (1, 1, 'sample', '2026-12-27 00:28:02.451059+00', 2, '{f}', 6);

SELECT pg_catalog.setval('mannerbot.entries_age_seq', 8, true);

SELECT pg_catalog.setval('mannerbot.jobs_id_seq', 1, true);

SELECT pg_catalog.setval('mannerbot.processes_id_seq', 1, true);

ALTER TABLE ONLY mannerbot.amendments
    ADD CONSTRAINT amendments_pkey PRIMARY KEY (job, number);

ALTER TABLE ONLY mannerbot.entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (job, host, id);

ALTER TABLE ONLY mannerbot.hosts
    ADD CONSTRAINT hosts_pkey PRIMARY KEY (job, id);

ALTER TABLE ONLY mannerbot.jobs
    ADD CONSTRAINT jobs_name_key UNIQUE (name);

ALTER TABLE ONLY mannerbot.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);

ALTER TABLE ONLY mannerbot.notes
    ADD CONSTRAINT notes_pkey PRIMARY KEY (job, id);

ALTER TABLE ONLY mannerbot.processes
    ADD CONSTRAINT processes_pkey PRIMARY KEY (id);

CREATE INDEX entries_queue ON mannerbot.entries USING btree (job, host, priority DESC, depth, age) WHERE queued;

CREATE INDEX entries_recorded ON mannerbot.entries USING btree (job, age) WHERE (outcome IS NOT NULL);

CREATE INDEX entries_unsettled ON mannerbot.entries USING btree (job, age) WHERE (open OR retry);

CREATE INDEX hosts_due ON mannerbot.hosts USING btree (job, parked, due) WHERE has_entries;
