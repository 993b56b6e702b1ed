-- A state of format 1, as pg_dump wrote it. Never edit it.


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

INSERT INTO mannerbot.amendments VALUES (1, 1, '\x7b2273657474696e6773223a7b226167656e7473223a5b226f776e225d2c2264656c6179223a2d312c226d61785f6465707468223a322c22736974656d617073223a747275652c226b6565705f626f64696573223a747275652c22696e7370656374223a747275657d2c227365656473223a5b22687474703a2f2f612e746573742f225d7d');

INSERT INTO mannerbot.entries OVERRIDING SYSTEM VALUE VALUES (1, 1, 0, 0, '52dcf5ee-b77a-59de-2eb7-221158d2316a', 'b28e3efd-6948-b8cf-6ad9-c713cc1225ad', false, false, false, 'http://a.test/', NULL, '\x7b2273656564223a747275657d', 'fetched', '\x7b2275726c223a22687474703a2f2f612e746573742f222c226f7574636f6d65223a2266657463686564222c226465707468223a302c2266726f6d223a22222c22737461747573223a3230302c22636f6e74656e745f74797065223a22746578742f68746d6c222c226279746573223a3132362c227469746c65223a22486f6d65222c227573616765223a7b2261692d747261696e696e67223a66616c73657d2c2274696d65223a22323032362d31322d32355432313a35353a31392e3635365a222c227365636f6e6473223a302e3030303034377d', '\x7b2265746167223a225c22315c22222c22646967657374223a353732343736353838323035313830373533332c226c696e6b73223a5b222f666c616b79222c222f68696464656e222c222f6c61746572222c222f6f6c64222c222f73686564222c222f73746f70225d2c22696e73706563746564223a747275657d', '\x436f6e74656e742d547970653a20746578742f68746d6c0d0a457461673a202231220d0a0d0a3c7469746c653e486f6d653c2f7469746c653e3c6120687265663d2f736865643e3c2f613e3c6120687265663d2f6f6c643e3c2f613e3c6120687265663d2f68696464656e3e3c2f613e3c6120687265663d2f666c616b793e3c2f613e3c6120687265663d2f73746f703e3c2f613e3c6120687265663d2f6c617465723e');
INSERT INTO mannerbot.entries OVERRIDING SYSTEM VALUE VALUES (9, 1, 1, 0, '52dcf5ee-b77a-59de-2eb7-221158d2316a', '5e87af9d-209d-3390-4cab-4ba4c973bc47', true, false, false, 'http://a.test/later', NULL, '\x7b2266726f6d223a22687474703a2f2f612e746573742f227d', NULL, NULL, NULL, NULL);
INSERT INTO mannerbot.entries OVERRIDING SYSTEM VALUE VALUES (2, 1, 0, 0, '52dcf5ee-b77a-59de-2eb7-221158d2316a', '24d4208a-2ae3-8664-e2c9-82194e9f91e6', false, false, false, 'http://a.test/sitemap.xml', NULL, '\x7b226b696e64223a226775657373222c2266726f6d223a22687474703a2f2f612e746573742f726f626f74732e747874227d', NULL, NULL, NULL, NULL);
INSERT INTO mannerbot.entries OVERRIDING SYSTEM VALUE VALUES (3, 1, 0, 0, '52dcf5ee-b77a-59de-2eb7-221158d2316a', '0681a778-c006-00e8-5604-7f54938a811c', false, false, false, 'probe * http://a.test/ads.txt', 'http://a.test/ads.txt', '\x7b226b696e64223a2270726f6265227d', '', NULL, '\x7b22696e73706563746564223a747275652c2270726f6265223a7b2275726c223a22687474703a2f2f612e746573742f6164732e747874222c226167656e74223a226f776e222c22737461747573223a3230302c2268746d6c223a747275657d7d', NULL);
INSERT INTO mannerbot.entries OVERRIDING SYSTEM VALUE VALUES (4, 1, 1, 0, '52dcf5ee-b77a-59de-2eb7-221158d2316a', 'dc884082-9fe8-d85f-6b99-e356bc766cd8', false, false, false, 'http://a.test/shed', NULL, '\x7b2266726f6d223a22687474703a2f2f612e746573742f227d', 'blocked', '\x7b2275726c223a22687474703a2f2f612e746573742f73686564222c226f7574636f6d65223a22626c6f636b6564222c226465707468223a312c2266726f6d223a22687474703a2f2f612e746573742f222c2272756c65223a22446973616c6c6f773a202f73686564222c226c696e65223a322c22726561736f6e223a226c696e652032206f6620726f626f74732e7478742073617973205c22446973616c6c6f773a202f736865645c2220696e207468652067726f757020666f72202a227d', '\x7b22696e73706563746564223a747275657d', NULL);
INSERT INTO mannerbot.entries OVERRIDING SYSTEM VALUE VALUES (5, 1, 1, 0, '52dcf5ee-b77a-59de-2eb7-221158d2316a', '035b91d3-2777-58f2-a3fa-8f29bf27963a', false, false, false, 'http://a.test/old', NULL, '\x7b2266726f6d223a22687474703a2f2f612e746573742f227d', 'redirect', '\x7b2275726c223a22687474703a2f2f612e746573742f6f6c64222c226f7574636f6d65223a227265646972656374222c226465707468223a312c2266726f6d223a22687474703a2f2f612e746573742f222c22737461747573223a3330312c226c6f636174696f6e223a22687474703a2f2f612e746573742f68696464656e222c2274696d65223a22323032362d31322d32355432313a35353a31392e36365a222c227365636f6e6473223a302e3030303036387d', '\x7b22696e73706563746564223a747275657d', '\x4c6f636174696f6e3a202f68696464656e0d0a0d0a');
INSERT INTO mannerbot.entries OVERRIDING SYSTEM VALUE VALUES (6, 1, 1, 0, '52dcf5ee-b77a-59de-2eb7-221158d2316a', 'af7aca43-10d1-df68-f41c-3a862992e4ad', false, false, false, 'http://a.test/hidden', NULL, '\x7b2266726f6d223a22687474703a2f2f612e746573742f227d', 'fetched', '\x7b2275726c223a22687474703a2f2f612e746573742f68696464656e222c226f7574636f6d65223a2266657463686564222c226465707468223a312c2266726f6d223a22687474703a2f2f612e746573742f222c22737461747573223a3230302c22636f6e74656e745f74797065223a22746578742f68746d6c222c226279746573223a35352c226e6f696e646578223a747275652c227573616765223a7b2261692d747261696e696e67223a66616c73657d2c227769746868656c64223a747275652c22726561736f6e223a2274686520706167652073617973206e6f696e646578222c2274696d65223a22323032362d31322d32355432313a35353a31392e36365a222c227365636f6e6473223a302e3030303034317d', '\x7b22646967657374223a31353231303932343534373735333835363636332c2274616773223a5b7b226e616d65223a22726f626f7473222c22636f6e74656e74223a226e6f696e646578227d5d2c22696e73706563746564223a747275657d', NULL);
INSERT INTO mannerbot.entries OVERRIDING SYSTEM VALUE VALUES (8, 1, 1, 0, '52dcf5ee-b77a-59de-2eb7-221158d2316a', '49426a0d-1bc8-206f-6db2-fe262daf0418', false, false, false, 'http://a.test/stop', NULL, '\x7b2266726f6d223a22687474703a2f2f612e746573742f227d', 'fetched', '\x7b2275726c223a22687474703a2f2f612e746573742f73746f70222c226f7574636f6d65223a2266657463686564222c226465707468223a312c2266726f6d223a22687474703a2f2f612e746573742f222c22737461747573223a3230302c22636f6e74656e745f74797065223a22746578742f68746d6c222c227573616765223a7b2261692d747261696e696e67223a66616c73657d2c2274696d65223a22323032362d31322d32355432313a35353a31392e36365a222c227365636f6e6473223a302e3030303035387d', '\x7b22646967657374223a31373234313730393235343037373337363932312c22696e73706563746564223a747275657d', '\x436f6e74656e742d547970653a20746578742f68746d6c0d0a0d0a');
INSERT INTO mannerbot.entries OVERRIDING SYSTEM VALUE VALUES (7, 1, 1, -1073741824, '52dcf5ee-b77a-59de-2eb7-221158d2316a', '1a71fef4-c8ec-c019-27d6-d453fdb74ccb', true, false, false, 'http://a.test/flaky', NULL, '\x7b2266726f6d223a22687474703a2f2f612e746573742f222c22617474656d7074223a7b227472696573223a312c226166746572223a22323032362d31322d32355432313a35353a32302e3636303837333537325a222c2273747265616b223a317d7d', NULL, NULL, NULL, NULL);

INSERT INTO mannerbot.format VALUES (1);

INSERT INTO mannerbot.hosts VALUES (1, '52dcf5ee-b77a-59de-2eb7-221158d2316a', 'a.test', 2, DEFAULT, '2026-12-25 21:55:19.661103+00', '2026-12-25 21:55:19.661103+00', 0, false, '', '\x7b2270616365223a7b7d2c226865616c7468223a7b2273747265616b73223a317d7d', 0, 'sample:1', NULL);

INSERT INTO mannerbot.jobs OVERRIDING SYSTEM VALUE VALUES (1, 'default', 1);

INSERT INTO mannerbot.notes VALUES (1, '8a784ec2-14fd-d661-9320-0dd10a117f8b', '\x7b226f726967696e223a22687474703a2f2f612e74657374222c22636f7079223a7b22737461747573223a3230302c22626f6479223a2256584e6c636931685a32567564446f674b67704561584e6862477876647a6f674c334e6f5a57514b5132397564475675644331546157647559577736494746704c58527959576c755057357643673d3d222c2265787069726573223a22323032362d31322d32365432313a35353a31392e3635363331323933365a222c2274646d726570223a6e756c6c7d2c22616e737765726564223a22323032362d31322d32355432313a35353a31392e3635363331333834375a227d');

INSERT INTO mannerbot.processes OVERRIDING SYSTEM VALUE VALUES (1, 1, 'sample:1', '2026-12-25 21:55:19.664405+00', 3, '{f}', -6);

SELECT pg_catalog.setval('mannerbot.entries_age_seq', 9, true);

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

