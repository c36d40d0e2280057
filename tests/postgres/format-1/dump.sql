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
CREATE TYPE public.procrastinate_job_event_type AS ENUM (
    'deferred',
    'started',
    'deferred_for_retry',
    'failed',
    'succeeded',
    'cancelled',
    'abort_requested',
    'aborted',
    'scheduled',
    'retried'
);
CREATE TYPE public.procrastinate_job_status AS ENUM (
    'todo',
    'doing',
    'succeeded',
    'failed',
    'cancelled',
    'aborting',
    'aborted'
);
CREATE TYPE public.procrastinate_job_to_defer_v1 AS (
	queue_name character varying,
	task_name character varying,
	priority integer,
	lock text,
	queueing_lock text,
	args jsonb,
	scheduled_at timestamp with time zone
);
CREATE FUNCTION public.facts_index(query text) RETURNS TABLE(rowid bigint, rank double precision)
    LANGUAGE sql STABLE
    AS $$
                WITH words AS MATERIALIZED (
                    SELECT word, ln(2000.0 / (1 + (
                        SELECT COUNT(*) FROM (SELECT 1 FROM facts WHERE stems @@ word LIMIT 1000) AS hits
                    )))::DOUBLE PRECISION AS weight
                    FROM (
                        SELECT DISTINCT stem_query(term[1]) AS word
                        FROM regexp_matches(query, '"[^"]+"', 'g') AS term
                    ) AS wanted
                )
                SELECT number, -(SELECT SUM(weight) FROM words WHERE stems @@ word) / ln(20 + length(stems))
                FROM facts WHERE stems @@ stem_query(query)
            $$;
CREATE FUNCTION public.passages_index(query text) RETURNS TABLE(rowid bigint, rank double precision)
    LANGUAGE sql STABLE
    AS $$
                WITH words AS MATERIALIZED (
                    SELECT word, ln(2000.0 / (1 + (
                        SELECT COUNT(*) FROM (SELECT 1 FROM passages WHERE stems @@ word LIMIT 1000) AS hits
                    )))::DOUBLE PRECISION AS weight
                    FROM (
                        SELECT DISTINCT stem_query(term[1]) AS word
                        FROM regexp_matches(query, '"[^"]+"', 'g') AS term
                    ) AS wanted
                )
                SELECT number, -(SELECT SUM(weight) FROM words WHERE stems @@ word) / ln(20 + length(stems))
                FROM passages WHERE stems @@ stem_query(query)
            $$;
CREATE FUNCTION public.procrastinate_cancel_job_v1(job_id bigint, abort boolean, delete_job boolean) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
BEGIN
    IF delete_job THEN
        DELETE FROM procrastinate_jobs
        WHERE id = job_id AND status = 'todo'
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        IF abort THEN
            UPDATE procrastinate_jobs
            SET abort_requested = true,
                status = CASE status
                    WHEN 'todo' THEN 'cancelled'::procrastinate_job_status ELSE status
                END
            WHERE id = job_id AND status IN ('todo', 'doing')
            RETURNING id INTO _job_id;
        ELSE
            UPDATE procrastinate_jobs
            SET status = 'cancelled'::procrastinate_job_status
            WHERE id = job_id AND status = 'todo'
            RETURNING id INTO _job_id;
        END IF;
    END IF;
    RETURN _job_id;
END;
$$;
CREATE FUNCTION public.procrastinate_defer_jobs_v1(jobs public.procrastinate_job_to_defer_v1[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    job_ids bigint[];
BEGIN
    WITH inserted_jobs AS (
        INSERT INTO procrastinate_jobs (queue_name, task_name, priority, lock, queueing_lock, args, scheduled_at)
        SELECT (job).queue_name,
               (job).task_name,
               (job).priority,
               (job).lock,
               (job).queueing_lock,
               (job).args,
               (job).scheduled_at
        FROM unnest(jobs) AS job
        RETURNING id
    )
    SELECT array_agg(id) FROM inserted_jobs INTO job_ids;
    RETURN job_ids;
END;
$$;
CREATE FUNCTION public.procrastinate_defer_periodic_job_v2(_queue_name character varying, _lock character varying, _queueing_lock character varying, _task_name character varying, _priority integer, _periodic_id character varying, _defer_timestamp bigint, _args jsonb) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
	_job_id bigint;
	_defer_id bigint;
BEGIN
    INSERT
        INTO procrastinate_periodic_defers (task_name, periodic_id, defer_timestamp)
        VALUES (_task_name, _periodic_id, _defer_timestamp)
        ON CONFLICT DO NOTHING
        RETURNING id into _defer_id;
    IF _defer_id IS NULL THEN
        RETURN NULL;
    END IF;
    UPDATE procrastinate_periodic_defers
        SET job_id = (
            SELECT COALESCE((
                SELECT unnest(procrastinate_defer_jobs_v1(
                    ARRAY[
                        ROW(
                            _queue_name,
                            _task_name,
                            _priority,
                            _lock,
                            _queueing_lock,
                            _args,
                            NULL::timestamptz
                        )
                    ]::procrastinate_job_to_defer_v1[]
                ))
            ), NULL)
        )
        WHERE id = _defer_id
        RETURNING job_id INTO _job_id;
    DELETE
        FROM procrastinate_periodic_defers
        USING (
            SELECT id
            FROM procrastinate_periodic_defers
            WHERE procrastinate_periodic_defers.task_name = _task_name
            AND procrastinate_periodic_defers.periodic_id = _periodic_id
            AND procrastinate_periodic_defers.defer_timestamp < _defer_timestamp
            ORDER BY id
            FOR UPDATE
        ) to_delete
        WHERE procrastinate_periodic_defers.id = to_delete.id;
    RETURN _job_id;
END;
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.procrastinate_jobs (
    id bigint NOT NULL,
    queue_name character varying(128) NOT NULL,
    task_name character varying(128) NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    lock text,
    queueing_lock text,
    args jsonb DEFAULT '{}'::jsonb NOT NULL,
    status public.procrastinate_job_status DEFAULT 'todo'::public.procrastinate_job_status NOT NULL,
    scheduled_at timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL,
    abort_requested boolean DEFAULT false NOT NULL,
    worker_id bigint,
    CONSTRAINT check_not_todo_abort_requested CHECK ((NOT ((status = 'todo'::public.procrastinate_job_status) AND (abort_requested = true))))
);
CREATE FUNCTION public.procrastinate_fetch_job_v2(target_queue_names character varying[], p_worker_id bigint) RETURNS public.procrastinate_jobs
    LANGUAGE plpgsql
    AS $$
DECLARE
	found_jobs procrastinate_jobs;
BEGIN
    WITH candidate AS (
        SELECT jobs.*
            FROM procrastinate_jobs AS jobs
            WHERE
                -- reject the job if its lock has earlier or higher priority jobs
                NOT EXISTS (
                    SELECT 1
                        FROM procrastinate_jobs AS other_jobs
                        WHERE
                            jobs.lock IS NOT NULL
                            AND other_jobs.lock = jobs.lock
                            AND (
                                -- job with same lock is already running
                                other_jobs.status = 'doing'
                                OR
                                -- job with same lock is waiting and has higher priority (or same priority but was queued first)
                                (
                                    other_jobs.status = 'todo'
                                    AND (
                                        other_jobs.priority > jobs.priority
                                        OR (
                                        other_jobs.priority = jobs.priority
                                        AND other_jobs.id < jobs.id
                                        )
                                    )
                                )
                            )
                )
                AND jobs.status = 'todo'
                AND (target_queue_names IS NULL OR jobs.queue_name = ANY( target_queue_names ))
                AND (jobs.scheduled_at IS NULL OR jobs.scheduled_at <= now())
            ORDER BY jobs.priority DESC, jobs.id ASC LIMIT 1
            FOR UPDATE OF jobs SKIP LOCKED
    )
    UPDATE procrastinate_jobs
        SET status = 'doing', worker_id = p_worker_id
        FROM candidate
        WHERE procrastinate_jobs.id = candidate.id
        RETURNING procrastinate_jobs.* INTO found_jobs;
 RETURN found_jobs;
END;
$$;
CREATE FUNCTION public.procrastinate_finish_job_v1(job_id bigint, end_status public.procrastinate_job_status, delete_job boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
BEGIN
    IF end_status NOT IN ('succeeded', 'failed', 'aborted') THEN
        RAISE 'End status should be either "succeeded", "failed" or "aborted" (job id: %)', job_id;
    END IF;
    IF delete_job THEN
        DELETE FROM procrastinate_jobs
        WHERE id = job_id AND status IN ('todo', 'doing')
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = end_status,
            abort_requested = false,
            attempts = CASE status
                WHEN 'doing' THEN attempts + 1 ELSE attempts
            END
        WHERE id = job_id AND status IN ('todo', 'doing')
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        RAISE 'Job was not found or not in "doing" or "todo" status (job id: %)', job_id;
    END IF;
END;
$$;
CREATE FUNCTION public.procrastinate_notify_queue_abort_job_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    payload TEXT;
BEGIN
    SELECT json_build_object('type', 'abort_job_requested', 'job_id', NEW.id)::text INTO payload;
	PERFORM pg_notify('procrastinate_queue_v1#' || NEW.queue_name, payload);
	PERFORM pg_notify('procrastinate_any_queue_v1', payload);
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_notify_queue_job_inserted_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    payload TEXT;
BEGIN
    SELECT json_build_object('type', 'job_inserted', 'job_id', NEW.id)::text INTO payload;
	PERFORM pg_notify('procrastinate_queue_v1#' || NEW.queue_name, payload);
	PERFORM pg_notify('procrastinate_any_queue_v1', payload);
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_prune_stalled_workers_v1(seconds_since_heartbeat double precision) RETURNS TABLE(worker_id bigint)
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN QUERY
    DELETE FROM procrastinate_workers
    WHERE last_heartbeat < NOW() - (seconds_since_heartbeat || 'SECOND')::INTERVAL
    RETURNING procrastinate_workers.id;
END;
$$;
CREATE FUNCTION public.procrastinate_register_worker_v1() RETURNS TABLE(worker_id bigint)
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN QUERY
    INSERT INTO procrastinate_workers DEFAULT VALUES
    RETURNING procrastinate_workers.id;
END;
$$;
CREATE FUNCTION public.procrastinate_retry_job_v1(job_id bigint, retry_at timestamp with time zone, new_priority integer, new_queue_name character varying, new_lock character varying) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
    _abort_requested boolean;
BEGIN
    SELECT abort_requested FROM procrastinate_jobs
    WHERE id = job_id AND status = 'doing'
    FOR UPDATE
    INTO _abort_requested;
    IF _abort_requested THEN
        UPDATE procrastinate_jobs
        SET status = 'failed'::procrastinate_job_status
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = 'todo'::procrastinate_job_status,
            attempts = attempts + 1,
            scheduled_at = retry_at,
            priority = COALESCE(new_priority, priority),
            queue_name = COALESCE(new_queue_name, queue_name),
            lock = COALESCE(new_lock, lock)
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        RAISE 'Job was not found or not in "doing" status (job id: %)', job_id;
    END IF;
END;
$$;
CREATE FUNCTION public.procrastinate_retry_job_v2(job_id bigint, retry_at timestamp with time zone, new_priority integer, new_queue_name character varying, new_lock character varying) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
    _abort_requested boolean;
    _current_status procrastinate_job_status;
BEGIN
    SELECT status, abort_requested FROM procrastinate_jobs
    WHERE id = job_id AND status IN ('doing', 'failed')
    FOR UPDATE
    INTO _current_status, _abort_requested;
    IF _current_status = 'doing' AND _abort_requested THEN
        UPDATE procrastinate_jobs
        SET status = 'failed'::procrastinate_job_status
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = 'todo'::procrastinate_job_status,
            attempts = attempts + 1,
            scheduled_at = retry_at,
            priority = COALESCE(new_priority, priority),
            queue_name = COALESCE(new_queue_name, queue_name),
            lock = COALESCE(new_lock, lock)
        WHERE id = job_id AND status IN ('doing', 'failed')
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        RAISE 'Job was not found or has an invalid status to retry (job id: %)', job_id;
    END IF;
END;
$$;
CREATE FUNCTION public.procrastinate_trigger_abort_requested_events_procedure_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type)
        VALUES (NEW.id, 'abort_requested'::procrastinate_job_event_type);
    RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_trigger_function_scheduled_events_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type, at)
        VALUES (NEW.id, 'scheduled'::procrastinate_job_event_type, NEW.scheduled_at);
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_trigger_function_status_events_insert_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type)
        VALUES (NEW.id, 'deferred'::procrastinate_job_event_type);
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_trigger_function_status_events_update_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    WITH t AS (
        SELECT CASE
            WHEN OLD.status = 'todo'::procrastinate_job_status
                AND NEW.status = 'doing'::procrastinate_job_status
                THEN 'started'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'todo'::procrastinate_job_status
                THEN 'deferred_for_retry'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'failed'::procrastinate_job_status
                THEN 'failed'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'succeeded'::procrastinate_job_status
                THEN 'succeeded'::procrastinate_job_event_type
            WHEN OLD.status = 'todo'::procrastinate_job_status
                AND (
                    NEW.status = 'cancelled'::procrastinate_job_status
                    OR NEW.status = 'failed'::procrastinate_job_status
                    OR NEW.status = 'succeeded'::procrastinate_job_status
                )
                THEN 'cancelled'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'aborted'::procrastinate_job_status
                THEN 'aborted'::procrastinate_job_event_type
            WHEN OLD.status = 'failed'::procrastinate_job_status
                AND NEW.status = 'todo'::procrastinate_job_status
                THEN 'retried'::procrastinate_job_event_type
            ELSE NULL
        END as event_type
    )
    INSERT INTO procrastinate_events(job_id, type)
        SELECT NEW.id, t.event_type
        FROM t
        WHERE t.event_type IS NOT NULL;
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_unlink_periodic_defers_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE procrastinate_periodic_defers
    SET job_id = NULL
    WHERE job_id = OLD.id;
    RETURN OLD;
END;
$$;
CREATE FUNCTION public.procrastinate_unregister_worker_v1(worker_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM procrastinate_workers
    WHERE id = worker_id;
END;
$$;
CREATE FUNCTION public.procrastinate_update_heartbeat_v1(worker_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE procrastinate_workers
    SET last_heartbeat = NOW()
    WHERE id = worker_id;
END;
$$;
CREATE FUNCTION public.stems(terms text) RETURNS text[]
    LANGUAGE sql IMMUTABLE
    RETURN ARRAY(SELECT DISTINCT COALESCE((ts_lexize('english_stem'::regdictionary, term.term))[1], term.term) AS "coalesce" FROM unnest(string_to_array(stems.terms, ' '::text)) term(term));
CREATE FUNCTION public.stem_query(query text) RETURNS tsquery
    LANGUAGE sql IMMUTABLE
    RETURN (SELECT (string_agg(CASE WHEN ((pieces.n % (2)::bigint) = 0) THEN quote_literal((public.stems(pieces.piece))[1]) ELSE replace(replace(pieces.piece, 'AND'::text, '&'::text), 'OR'::text, '|'::text) END, ''::text ORDER BY pieces.n))::tsquery AS string_agg FROM unnest(string_to_array(stem_query.query, '"'::text)) WITH ORDINALITY pieces(piece, n));
CREATE TABLE public.admissions (
    id text NOT NULL,
    standing text NOT NULL,
    given_by text NOT NULL,
    at double precision NOT NULL
);
CREATE TABLE public.admit_cards (
    id text NOT NULL,
    person text NOT NULL,
    name text NOT NULL,
    place text NOT NULL,
    copies text NOT NULL,
    created double precision NOT NULL,
    verdict text
);
CREATE TABLE public.answers (
    room text NOT NULL,
    message text NOT NULL,
    task text NOT NULL
);
CREATE TABLE public.api_requests (
    key text NOT NULL,
    digest text NOT NULL,
    task text NOT NULL,
    at double precision NOT NULL
);
CREATE TABLE public.api_tokens (
    id text NOT NULL,
    digest text NOT NULL,
    person text NOT NULL,
    label text NOT NULL,
    created double precision NOT NULL
);
CREATE TABLE public.audit (
    id bigint NOT NULL,
    at double precision NOT NULL,
    person text NOT NULL,
    action text NOT NULL,
    detail text NOT NULL
);
ALTER TABLE public.audit ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.cards (
    id text NOT NULL,
    conversation text NOT NULL,
    task text NOT NULL,
    created double precision NOT NULL,
    verdict text
);
CREATE TABLE public.charges (
    id bigint NOT NULL,
    task text NOT NULL,
    person text NOT NULL,
    day text NOT NULL,
    at double precision NOT NULL,
    purpose text NOT NULL,
    model text NOT NULL,
    tool text NOT NULL,
    status text NOT NULL,
    input bigint NOT NULL,
    output bigint NOT NULL,
    cached bigint DEFAULT 0 NOT NULL,
    cache_write bigint DEFAULT 0 NOT NULL,
    usd double precision NOT NULL,
    process bigint DEFAULT (current_setting('sayso.process'::text, true))::bigint
);
ALTER TABLE public.charges ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.charges_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.errands (
    id bigint NOT NULL,
    process bigint NOT NULL,
    gateway bigint NOT NULL,
    request text NOT NULL,
    outcome text,
    answer bytea
);
ALTER TABLE public.errands ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.errands_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.events (
    conversation text NOT NULL,
    seq bigint NOT NULL,
    task text NOT NULL,
    kind text NOT NULL,
    facts text NOT NULL,
    words text NOT NULL,
    shelved bigint DEFAULT 0 NOT NULL,
    process bigint DEFAULT (current_setting('sayso.process'::text, true))::bigint
);
CREATE TABLE public.facts (
    number bigint NOT NULL,
    id text NOT NULL,
    scope text NOT NULL,
    person text NOT NULL,
    name text NOT NULL,
    text text NOT NULL,
    outside text NOT NULL,
    created double precision NOT NULL,
    expires double precision,
    task text NOT NULL,
    call_id text,
    terms text NOT NULL,
    embedded_by text,
    embedding text,
    stems tsvector GENERATED ALWAYS AS (array_to_tsvector(public.stems(terms))) STORED
);
ALTER TABLE public.facts ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.facts_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.format (
    version integer
);
CREATE TABLE public.gateway (
    process bigint NOT NULL
);
CREATE TABLE public.grants (
    id text NOT NULL,
    tool text NOT NULL,
    person text NOT NULL,
    conversation text NOT NULL,
    task text,
    expires double precision,
    given_by text NOT NULL,
    after_outside bigint NOT NULL
);
CREATE TABLE public.link_codes (
    digest text NOT NULL,
    account text NOT NULL,
    expires double precision NOT NULL
);
CREATE TABLE public.links (
    account text NOT NULL,
    circle text NOT NULL
);
CREATE TABLE public.notes (
    topic text NOT NULL,
    key text NOT NULL,
    value text NOT NULL
);
CREATE TABLE public.outbox (
    id bigint NOT NULL,
    place text NOT NULL,
    slot text NOT NULL,
    mode text NOT NULL,
    key text NOT NULL,
    parts text NOT NULL,
    created double precision NOT NULL,
    taken bigint DEFAULT 0 NOT NULL,
    sent bigint DEFAULT 0 NOT NULL,
    sending_since double precision,
    doubts bigint DEFAULT 0 NOT NULL,
    refusal text
);
ALTER TABLE public.outbox ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.overheard (
    id bigint NOT NULL,
    conversation text NOT NULL,
    person text NOT NULL,
    name text NOT NULL,
    admitted bigint NOT NULL,
    text text NOT NULL,
    at double precision NOT NULL
);
ALTER TABLE public.overheard ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.overheard_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.passages (
    number bigint NOT NULL,
    task text NOT NULL,
    scope text NOT NULL,
    terms text NOT NULL,
    stems tsvector GENERATED ALWAYS AS (array_to_tsvector(public.stems(terms))) STORED
);
ALTER TABLE public.passages ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.passages_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.procrastinate_events (
    id bigint NOT NULL,
    job_id bigint NOT NULL,
    type public.procrastinate_job_event_type,
    at timestamp with time zone DEFAULT now()
);
CREATE SEQUENCE public.procrastinate_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.procrastinate_events_id_seq OWNED BY public.procrastinate_events.id;
CREATE SEQUENCE public.procrastinate_jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.procrastinate_jobs_id_seq OWNED BY public.procrastinate_jobs.id;
CREATE TABLE public.procrastinate_periodic_defers (
    id bigint NOT NULL,
    task_name character varying(128) NOT NULL,
    defer_timestamp bigint,
    job_id bigint,
    periodic_id character varying(128) DEFAULT ''::character varying NOT NULL
);
CREATE SEQUENCE public.procrastinate_periodic_defers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.procrastinate_periodic_defers_id_seq OWNED BY public.procrastinate_periodic_defers.id;
CREATE TABLE public.procrastinate_workers (
    id bigint NOT NULL,
    last_heartbeat timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.procrastinate_workers ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.procrastinate_workers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.results (
    handle text NOT NULL,
    conversation text NOT NULL,
    task text NOT NULL,
    outside text NOT NULL,
    text text NOT NULL
);
CREATE TABLE public.schedules (
    id text NOT NULL,
    person text NOT NULL,
    name text NOT NULL,
    guest bigint NOT NULL,
    conversation text NOT NULL,
    private bigint NOT NULL,
    kind text NOT NULL,
    text text NOT NULL,
    outside text NOT NULL,
    timing text NOT NULL,
    timezone text NOT NULL,
    configured bigint DEFAULT 0 NOT NULL,
    since double precision NOT NULL,
    due double precision,
    paused text,
    paused_by text,
    running text,
    failures bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.seen (
    key text NOT NULL,
    at double precision NOT NULL
);
CREATE TABLE public.shown (
    slot text NOT NULL,
    place text NOT NULL,
    message text NOT NULL,
    at double precision NOT NULL
);
CREATE TABLE public.signals (
    id bigint NOT NULL,
    topic text NOT NULL,
    key text NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.signals ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.signals_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.spending (
    day text NOT NULL,
    person text NOT NULL,
    usd double precision NOT NULL
);
CREATE TABLE public.tasks (
    id text NOT NULL,
    conversation text NOT NULL,
    room text NOT NULL,
    person text NOT NULL,
    name text NOT NULL,
    private bigint NOT NULL,
    status text NOT NULL,
    created double precision NOT NULL,
    parent text,
    accepted bigint,
    erased bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.timers (
    key text NOT NULL,
    at double precision NOT NULL
);
CREATE TABLE public.web_posts (
    id bigint NOT NULL,
    message text NOT NULL,
    conversation text NOT NULL,
    person text NOT NULL,
    at double precision NOT NULL,
    task text NOT NULL,
    card text NOT NULL,
    post text NOT NULL,
    file text
);
ALTER TABLE public.web_posts ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.web_posts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
ALTER TABLE ONLY public.procrastinate_events ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_events_id_seq'::regclass);
ALTER TABLE ONLY public.procrastinate_jobs ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_jobs_id_seq'::regclass);
ALTER TABLE ONLY public.procrastinate_periodic_defers ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_periodic_defers_id_seq'::regclass);
INSERT INTO public.admissions VALUES
	('chat:8', 'blocked', 'chat:1', 1798580396.4691944),
	('chat:9', 'admitted', 'chat:1', 1798580396.6214604);
INSERT INTO public.admit_cards VALUES
	('dbwzfx', 'chat:8', 'Person 8', 'chat:dm8', 'chat:@1
chat:@2
chat:@3
other:@1
other:@2
other:@3', 1798580396.403991, 'Blocked by Person 1'),
	('adz5ne', 'chat:9', 'Person 9', 'chat:dm9', 'chat:@1
chat:@2
chat:@3
other:@1
other:@2
other:@3', 1798580396.5638595, 'Admitted by Person 1');
INSERT INTO public.answers VALUES
	('chat:dm4', '3', 'jszzue'),
	('chat:dm4', '7', 'cng9t2'),
	('chat:dm4', '10', 'fkpynw'),
	('chat:dm4', '15', 'ndw3qv'),
	('chat:group6', '21', 'p48uru'),
	('chat:group6', '24', 'dz62ha'),
	('chat:group6', '27', 'aj8g77'),
	('chat:group6', '30', 'h25fxp'),
	('chat:group6', '33', 'pyhysp'),
	('chat:group6', '36', 'w5y77e'),
	('web:chat:4', 'f843a2a4b51d3e6a0', 'cfwaau'),
	('chat:group7', '54', 'h2dynr');
INSERT INTO public.api_requests VALUES
	('0144e3365e3659448c357530d1e18db8ac3fa3cb6a79d36339fdf8d713f19754', '6faa43bc249e158847161d4328119ddd079157c32af2303aecdd5f8b060ddd92', 'cfwaau', 1798580396.9145472);
INSERT INTO public.api_tokens VALUES
	('nx5u7c', 'db6730becd37ed354f653a5ef8a5ffed8e9a2d60efbb448ce34266f0487c24d4', 'chat:4', '', 1798580396.8757517);
INSERT INTO public.audit VALUES
	(1, 1798580396.469755, 'chat:1', 'block', 'chat:8'),
	(2, 1798580396.6210644, 'chat:1', 'allow', 'chat:9'),
	(3, 1798580396.6799734, 'chat:1', 'budget', 'daily 7'),
	(4, 1798580396.8782666, 'terminal:owner', 'token', 'made nx5u7c for chat:4');
INSERT INTO public.cards VALUES
	('yv9x8n', 'chat:group7', 'kgevke', 1798580397.3219252, NULL),
	('dkhcz5', 'chat:group8', 'mrk662', 1798580397.6987865, 'Approved by Person 1'),
	('hk8mv8', 'chat:group8', 'mrk662', 1798580397.8081808, NULL),
	('b4t99a', 'chat:group9', 'h7y8yg', 1798580398.2193973, 'Approved by Person 1'),
	('qqs5k3', 'chat:group9', 'h7y8yg', 1798580399.2453547, NULL);
INSERT INTO public.charges VALUES
	(1, 'jszzue', 'chat:4', '2026-12-29', 1798580394.9888432, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(2, 'cng9t2', 'chat:4', '2026-12-29', 1798580395.0893016, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(3, 'cng9t2', 'chat:4', '2026-12-29', 1798580395.1809669, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(4, 'fkpynw', 'chat:4', '2026-12-29', 1798580395.25881, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(5, 'fkpynw', 'chat:4', '2026-12-29', 1798580395.340127, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(6, 'ndw3qv', 'chat:4', '2026-12-29', 1798580395.4618511, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(7, 'ndw3qv', 'chat:4', '2026-12-29', 1798580395.5072005, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(8, 'p48uru', 'chat:5', '2026-12-29', 1798580395.563532, 'step', 'scripted', '', 'settled', 0, 0, 0, 0, 0, 1),
	(9, 'p48uru', 'chat:5', '2026-12-29', 1798580395.8599262, 'retry', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(10, 'dz62ha', 'chat:5', '2026-12-29', 1798580395.9595902, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(11, 'dz62ha', 'chat:5', '2026-12-29', 1798580396.039834, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(12, 'dz62ha', 'chat:5', '2026-12-29', 1798580396.1019766, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(13, 'aj8g77', 'chat:5', '2026-12-29', 1798580396.1743045, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(14, 'h25fxp', 'chat:5', '2026-12-29', 1798580396.2321281, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(15, 'pyhysp', 'chat:5', '2026-12-29', 1798580396.2952816, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(16, 'h25fxp', 'chat:5', '2026-12-29', 1798580396.334797, 'summary', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(17, 'w5y77e', 'chat:5', '2026-12-29', 1798580396.3716967, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(18, 'xn6u3j', 'chat:6', '2026-12-29', 1798580396.783624, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(19, 'cfwaau', 'chat:4', '2026-12-29', 1798580397.006711, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(20, 'h2dynr', 'chat:4', '2026-12-29', 1798580397.0996804, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(21, 'kgevke', 'chat:4', '2026-12-29', 1798580397.279318, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(22, 'mrk662', 'chat:5', '2026-12-29', 1798580397.6707616, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(23, 'h7y8yg', 'chat:6', '2026-12-29', 1798580397.8869042, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1),
	(24, 'h7y8yg', 'chat:6', '2026-12-29', 1798580398.1354575, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1);
INSERT INTO public.events VALUES
	('chat:dm4', 1, 'jszzue', 'Asked', '{"task":"jszzue","at":1798580394.8848329,"person":{"id":"chat:4","name":"Person 4","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"dm4","thread":""},"message":"asked1","private":true,"clock":"Tue 2026-12-29 21:39 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"keep this","attachments":[{"name":"notes.txt","media_type":"text/plain","size":690,"ref":"notes.txt"}]}', 1, 1),
	('chat:dm4', 2, 'jszzue', 'Fetching', '{"task":"jszzue","at":1798580394.9258556}', '{}', 1, 1),
	('chat:dm4', 3, 'jszzue', 'Noted', '{"task":"jszzue","at":1798580394.9699235,"about":"attachment","speaker":"","outside":["attachment notes.txt"]}', '{"text":"[Attached: \"notes.txt\"]\n[saved as attachments/notes.txt]\n[line 1] The door code is 4711.\n[line 2] The door code is 4711.\n[line 3] The door code is 4711.\n[line 4] The door code is 4711.\n[line 5] The door code is 4711.\n[line 6] The door code is 4711.\n[line 7] The door code is 4711.\n[line 8] The door code is 4711.\n[line 9] The door code is 4711.\n[line 10] The door code is 4711.\n[line 11] The door code is 4711.\n[line 12] The door code is 4711.\n[line 13] The door code is 4711.\n[line 14] The door code is 4711.\n[line 15] The door code is 4711.\n[line 16] The door code is 4711.\n[line 17] The door code is 4711.\n[line 18] The door code is 4711.\n[line 19] The door code is 4711.\n[line 20] The door code is 4711.\n[line 21] The door code is 4711.\n[line 22] The door code is 4711.\n[line 23] The door code is 4711.\n[line 24] The door code is 4711.\n[line 25] The door code is 4711.\n[line 26] The door code is 4711.\n[line 27] The door code is 4711.\n[line 28] The door code is 4711.\n[line 29] The door code is 4711.\n[line 30] The door code is 4711."}', 1, 1),
	('chat:dm4', 4, 'jszzue', 'Prompted', '{"task":"jszzue","at":1798580394.9903848,"charge":1,"model":"scripted","size":5093,"prefix":"b2a6e62b23c3","only":null,"outside":["attachment notes.txt"]}', '{}', 1, 1),
	('chat:dm4', 8, 'cng9t2', 'Asked', '{"task":"cng9t2","at":1798580395.0602062,"person":{"id":"chat:4","name":"Person 4","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"dm4","thread":""},"message":"asked5","private":true,"clock":"Tue 2026-12-29 21:39 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"do remember {\"fact\": \"I take tea\"}"}', 1, 1),
	('chat:dm4', 10, 'cng9t2', 'Replied', '{"task":"cng9t2","at":1798580395.1003633,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"calls":[{"name":"remember","args":{"fact":"I take tea"},"id":"cng9t2-1"}]}', 1, 1),
	('chat:dm4', 11, 'cng9t2', 'Started', '{"task":"cng9t2","at":1798580395.1134415,"call":"cng9t2-1","tool":"remember","basis":"it is the requester''s own","risk":"write","repeatable":true,"background":false}', '{"args":{"fact":"I take tea","replaces":"","days":0.0,"everyone":false}}', 1, 1),
	('chat:dm4', 12, 'cng9t2', 'Finished', '{"task":"cng9t2","at":1798580395.1629038,"call":"cng9t2-1","tool":"remember","status":"done","outside":[],"reveals":[]}', '{"text":"Saved as fact c6544y.","state":{}}', 1, 1),
	('chat:dm4', 13, 'cng9t2', 'Prompted', '{"task":"cng9t2","at":1798580395.18702,"charge":3,"model":"scripted","size":4206,"prefix":"b2a6e62b23c3","only":null,"outside":[]}', '{}', 1, 1),
	('chat:dm4', 14, 'cng9t2', 'Replied', '{"task":"cng9t2","at":1798580395.1921718,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Result: Saved as fact c6544y."}', 1, 1),
	('chat:dm4', 15, 'cng9t2', 'Ended', '{"task":"cng9t2","at":1798580395.1926548,"outcome":"done","by":""}', '{"text":"Result: Saved as fact c6544y."}', 1, 1),
	('chat:dm4', 23, 'fkpynw', 'Ended', '{"task":"fkpynw","at":1798580395.3601177,"outcome":"done","by":""}', '{"text":"Result: Earlier conversation:\n2026-12-29 Person 4: keep this\n  You: Heard: [Attached: \"notes.txt\"] [saved as attachments/notes.txt] [line 1] The door code is 4711. [line 2] The door code is 4711. [line 3] The door code is 4711. [line 4] The door code is 4711. [line 5] The door code is 4711. [line 6] The door code is 4711. [line 7] The door code is 4711. [line 8] The…"}', 1, 1),
	('chat:dm4', 16, 'fkpynw', 'Asked', '{"task":"fkpynw","at":1798580395.2228363,"person":{"id":"chat:4","name":"Person 4","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"dm4","thread":""},"message":"asked8","private":true,"clock":"Tue 2026-12-29 21:39 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"do recall {\"query\": \"keep\"}"}', 1, 1),
	('chat:dm4', 17, 'fkpynw', 'Prompted', '{"task":"fkpynw","at":1798580395.2592363,"charge":4,"model":"scripted","size":4337,"prefix":"b2a6e62b23c3","only":null,"outside":[]}', '{}', 1, 1),
	('chat:dm4', 18, 'fkpynw', 'Replied', '{"task":"fkpynw","at":1798580395.2724392,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"calls":[{"name":"recall","args":{"query":"keep"},"id":"fkpynw-1"}]}', 1, 1),
	('chat:dm4', 19, 'fkpynw', 'Started', '{"task":"fkpynw","at":1798580395.279342,"call":"fkpynw-1","tool":"recall","basis":"it only reads","risk":"read","repeatable":true,"background":false}', '{"args":{"query":"keep"}}', 1, 1),
	('chat:dm4', 20, 'fkpynw', 'Finished', '{"task":"fkpynw","at":1798580395.3279178,"call":"fkpynw-1","tool":"recall","status":"done","outside":["attachment notes.txt"],"reveals":[]}', '{"text":"Earlier conversation:\n2026-12-29 Person 4: keep this\n  You: Heard: [Attached: \"notes.txt\"] [saved as attachments/notes.txt] [line 1] The door code is 4711. [line 2] The door code is 4711. [line 3] The door code is 4711. [line 4] The door code is 4711. [line 5] The door code is 4711. [line 6] The door code is 4711. [line 7] The door code is 4711. [line 8] The…","state":{}}', 1, 1),
	('chat:dm4', 21, 'fkpynw', 'Prompted', '{"task":"fkpynw","at":1798580395.3404827,"charge":5,"model":"scripted","size":4821,"prefix":"b2a6e62b23c3","only":null,"outside":["attachment notes.txt"]}', '{}', 1, 1),
	('chat:group6', 33, 'w5y77e', 'Ended', '{"task":"w5y77e","at":1798580396.381363,"outcome":"done","by":""}', '{"text":"Heard: Person 5: six"}', 0, 1),
	('chat:dm6', 1, 'xn6u3j', 'Asked', '{"task":"xn6u3j","at":1798580396.7222643,"person":{"id":"chat:6","name":"Person 6","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"dm6","thread":""},"message":"51","private":true,"clock":"Tue 2026-12-29 21:39 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"into the void"}', 0, 1),
	('chat:dm6', 2, 'xn6u3j', 'Prompted', '{"task":"xn6u3j","at":1798580396.7838516,"charge":18,"model":"scripted","size":4036,"prefix":"b2a6e62b23c3","only":null,"outside":[]}', '{}', 0, 1),
	('chat:dm4', 5, 'jszzue', 'Replied', '{"task":"jszzue","at":1798580395.0039032,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: [Attached: \"notes.txt\"]\n[saved as attachments/notes.txt]\n[line 1] The door code is 4711.\n[line 2] The door code is 4711.\n[line 3] The door code is 4711.\n[line 4] The door code is 4711.\n[line 5] The door code is 4711.\n[line 6] The door code is 4711.\n[line 7] The door code is 4711.\n[line 8] The door code is 4711.\n[line 9] The door code is 4711.\n[line 10] The door code is 4711.\n[line 11] The door code is 4711.\n[line 12] The door code is 4711.\n[line 13] The door code is 4711.\n[line 14] The door code is 4711.\n[line 15] The door code is 4711.\n[line 16] The door code is 4711.\n[line 17] The door code is 4711.\n[line 18] The door code is 4711.\n[line 19] The door code is 4711.\n[line 20] The door code is 4711.\n[line 21] The door code is 4711.\n[line 22] The door code is 4711.\n[line 23] The door code is 4711.\n[line 24] The door code is 4711.\n[line 25] The door code is 4711.\n[line 26] The door code is 4711.\n[line 27] The door code is 4711.\n[line 28] The door code is 4711.\n[line 29] The door code is 4711.\n[line 30] The door code is 4711."}', 1, 1),
	('chat:dm4', 6, 'jszzue', 'Ended', '{"task":"jszzue","at":1798580395.0055506,"outcome":"done","by":""}', '{"text":"Heard: [Attached: \"notes.txt\"]\n[saved as attachments/notes.txt]\n[line 1] The door code is 4711.\n[line 2] The door code is 4711.\n[line 3] The door code is 4711.\n[line 4] The door code is 4711.\n[line 5] The door code is 4711.\n[line 6] The door code is 4711.\n[line 7] The door code is 4711.\n[line 8] The door code is 4711.\n[line 9] The door code is 4711.\n[line 10] The door code is 4711.\n[line 11] The door code is 4711.\n[line 12] The door code is 4711.\n[line 13] The door code is 4711.\n[line 14] The door code is 4711.\n[line 15] The door code is 4711.\n[line 16] The door code is 4711.\n[line 17] The door code is 4711.\n[line 18] The door code is 4711.\n[line 19] The door code is 4711.\n[line 20] The door code is 4711.\n[line 21] The door code is 4711.\n[line 22] The door code is 4711.\n[line 23] The door code is 4711.\n[line 24] The door code is 4711.\n[line 25] The door code is 4711.\n[line 26] The door code is 4711.\n[line 27] The door code is 4711.\n[line 28] The door code is 4711.\n[line 29] The door code is 4711.\n[line 30] The door code is 4711."}', 1, 1),
	('chat:dm4', 9, 'cng9t2', 'Prompted', '{"task":"cng9t2","at":1798580395.0897064,"charge":2,"model":"scripted","size":4057,"prefix":"b2a6e62b23c3","only":null,"outside":[]}', '{}', 1, 1),
	('chat:group6', 8, 'dz62ha', 'Prompted', '{"task":"dz62ha","at":1798580395.9597902,"charge":10,"model":"scripted","size":4182,"prefix":"b2a6e62b23c3","only":null,"outside":[]}', '{}', 1, 1),
	('chat:group6', 9, 'dz62ha', 'Replied', '{"task":"dz62ha","at":1798580395.9731693,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"calls":[{"name":"delegate","args":{"tasks":["part one"]},"id":"dz62ha-1"}]}', 1, 1),
	('chat:group6', 10, 'dz62ha', 'Started', '{"task":"dz62ha","at":1798580395.9900727,"call":"dz62ha-1","tool":"delegate","basis":"it only reads","risk":"read","repeatable":true,"background":false}', '{"args":{"tasks":["part one"],"tools":null}}', 1, 1),
	('chat:group6', 11, 'dz62ha', 'Delegated', '{"task":"dz62ha","at":1798580396.0043397,"call":"dz62ha-1","children":["t7qdj8"]}', '{}', 1, 1),
	('chat:group6', 12, 'dz62ha', 'Reported', '{"task":"dz62ha","at":1798580396.0637033,"child":"t7qdj8","role":"worker","outcome":"done","outside":[]}', '{"text":"Heard: Person 5: part one\n[Receipt: no tool ran]"}', 1, 1),
	('chat:group6', 13, 'dz62ha', 'Finished', '{"task":"dz62ha","at":1798580396.0851982,"call":"dz62ha-1","tool":"delegate","status":"done","outside":[],"reveals":[]}', '{"text":"## Task 1 (done)\nHeard: Person 5: part one\n[Receipt: no tool ran]"}', 1, 1),
	('chat:group6', 14, 'dz62ha', 'Prompted', '{"task":"dz62ha","at":1798580396.1022873,"charge":12,"model":"scripted","size":4376,"prefix":"b2a6e62b23c3","only":null,"outside":[]}', '{}', 1, 1),
	('chat:group6', 15, 'dz62ha', 'Replied', '{"task":"dz62ha","at":1798580396.1159294,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Result: ## Task 1 (done)\nHeard: Person 5: part one\n[Receipt: no tool ran]"}', 1, 1),
	('chat:group6', 16, 'dz62ha', 'Ended', '{"task":"dz62ha","at":1798580396.1164644,"outcome":"done","by":""}', '{"text":"Result: ## Task 1 (done)\nHeard: Person 5: part one\n[Receipt: no tool ran]"}', 1, 1),
	('chat:group6', 17, 'aj8g77', 'Asked', '{"task":"aj8g77","at":1798580396.146494,"person":{"id":"chat:5","name":"Person 5","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group6","thread":""},"message":"asked25","private":false,"clock":"Tue 2026-12-29 21:39 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"three"}', 1, 1),
	('chat:group6', 18, 'aj8g77', 'Prompted', '{"task":"aj8g77","at":1798580396.1745193,"charge":13,"model":"scripted","size":4539,"prefix":"b2a6e62b23c3","only":null,"outside":[]}', '{}', 1, 1),
	('chat:group6', 19, 'aj8g77', 'Replied', '{"task":"aj8g77","at":1798580396.1868458,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: Person 5: three"}', 1, 1),
	('chat:group6', 21, 'h25fxp', 'Asked', '{"task":"h25fxp","at":1798580396.2117777,"person":{"id":"chat:5","name":"Person 5","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group6","thread":""},"message":"asked28","private":false,"clock":"Tue 2026-12-29 21:39 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"four"}', 1, 1),
	('chat:group6', 22, 'h25fxp', 'Prompted', '{"task":"h25fxp","at":1798580396.2323298,"charge":14,"model":"scripted","size":4650,"prefix":"b2a6e62b23c3","only":null,"outside":[]}', '{}', 1, 1),
	('chat:group6', 23, 'h25fxp', 'Replied', '{"task":"h25fxp","at":1798580396.241663,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: Person 5: four"}', 1, 1),
	('chat:group6', 24, 'h25fxp', 'Ended', '{"task":"h25fxp","at":1798580396.2420542,"outcome":"done","by":""}', '{"text":"Heard: Person 5: four"}', 1, 1),
	('chat:group6', 30, '', 'Shelved', '{"task":"","at":1798580396.3608015,"outside":[]}', '{"summary":"They counted to six."}', 0, 1),
	('chat:group6', 31, 'w5y77e', 'Prompted', '{"task":"w5y77e","at":1798580396.3718648,"charge":17,"model":"scripted","size":4221,"prefix":"b2a6e62b23c3","only":null,"outside":[]}', '{}', 0, 1),
	('chat:group6', 32, 'w5y77e', 'Replied', '{"task":"w5y77e","at":1798580396.3787339,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: Person 5: six"}', 0, 1),
	('chat:dm4', 22, 'fkpynw', 'Replied', '{"task":"fkpynw","at":1798580395.359604,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Result: Earlier conversation:\n2026-12-29 Person 4: keep this\n  You: Heard: [Attached: \"notes.txt\"] [saved as attachments/notes.txt] [line 1] The door code is 4711. [line 2] The door code is 4711. [line 3] The door code is 4711. [line 4] The door code is 4711. [line 5] The door code is 4711. [line 6] The door code is 4711. [line 7] The door code is 4711. [line 8] The…"}', 1, 1),
	('chat:dm4', 7, '', 'Shelved', '{"task":"","at":1798580395.0405326,"outside":[]}', '{}', 1, 1),
	('chat:dm4', 24, '', 'Shelved', '{"task":"","at":1798580395.4159849,"outside":[]}', '{}', 0, 1),
	('chat:dm4', 25, 'ndw3qv', 'Asked', '{"task":"ndw3qv","at":1798580395.4253523,"person":{"id":"chat:4","name":"Person 4","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"dm4","thread":""},"message":"asked13","private":true,"clock":"Tue 2026-12-29 22:39 CET","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"do schedule {\"text\": \"Renew the lease\", \"when\": \"2100-01-04 09:00\"}"}', 0, 1),
	('chat:dm4', 26, 'ndw3qv', 'Noted', '{"task":"ndw3qv","at":1798580395.4382398,"about":"recalled","speaker":"","outside":[]}', '{"text":"[From memory]\n- I take tea (fact c6544y, Person 4, 2026-12-29)"}', 0, 1),
	('chat:dm4', 27, 'ndw3qv', 'Prompted', '{"task":"ndw3qv","at":1798580395.4622922,"charge":6,"model":"scripted","size":4176,"prefix":"b2a6e62b23c3","only":null,"outside":[]}', '{}', 0, 1),
	('chat:dm4', 28, 'ndw3qv', 'Replied', '{"task":"ndw3qv","at":1798580395.470202,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"calls":[{"name":"schedule","args":{"text":"Renew the lease","when":"2100-01-04 09:00"},"id":"ndw3qv-1"}]}', 0, 1),
	('chat:dm4', 29, 'ndw3qv', 'Started', '{"task":"ndw3qv","at":1798580395.4768715,"call":"ndw3qv-1","tool":"schedule","basis":"it is the requester''s own","risk":"write","repeatable":true,"background":false}', '{"args":{"text":"Renew the lease","when":"2100-01-04 09:00","job":false}}', 0, 1),
	('chat:dm4', 30, 'ndw3qv', 'Finished', '{"task":"ndw3qv","at":1798580395.500207,"call":"ndw3qv-1","tool":"schedule","status":"done","outside":[],"reveals":[]}', '{"text":"Scheduled as ndw3qv-1. Next run: Mon 2100-01-04 09:00 Europe/Berlin.","state":{}}', 0, 1),
	('chat:dm4', 31, 'ndw3qv', 'Prompted', '{"task":"ndw3qv","at":1798580395.507458,"charge":7,"model":"scripted","size":4405,"prefix":"b2a6e62b23c3","only":null,"outside":[]}', '{}', 0, 1),
	('chat:dm4', 32, 'ndw3qv', 'Replied', '{"task":"ndw3qv","at":1798580395.5115983,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Result: Scheduled as ndw3qv-1. Next run: Mon 2100-01-04 09:00 Europe/Berlin."}', 0, 1),
	('chat:dm4', 33, 'ndw3qv', 'Ended', '{"task":"ndw3qv","at":1798580395.5120587,"outcome":"done","by":""}', '{"text":"Result: Scheduled as ndw3qv-1. Next run: Mon 2100-01-04 09:00 Europe/Berlin."}', 0, 1),
	('chat:~t7qdj8', 1, 't7qdj8', 'Asked', '{"task":"t7qdj8","at":1798580396.0027146,"person":{"id":"chat:5","name":"Person 5","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group6","thread":""},"message":"asked22","private":false,"clock":"Tue 2026-12-29 21:39 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":["dz62ha"],"role":"worker","only":["ask","browser_click","browser_open","browser_read","browser_screenshot","browser_type","delegate","delete_file","edit_file","find_tools","forget","list_files","list_schedules","pay","python","read_file","read_result","recall","remember","schedule","search_files","send_file","ship","unschedule","wait","web_fetch","write_file"]}', '{"text":"part one"}', 0, 1),
	('chat:group6', 1, 'p48uru', 'Asked', '{"task":"p48uru","at":1798580395.5416937,"person":{"id":"chat:5","name":"Person 5","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group6","thread":""},"message":"asked19","private":false,"clock":"Tue 2026-12-29 21:39 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"hiccup"}', 1, 1),
	('chat:~t7qdj8', 2, 't7qdj8', 'Prompted', '{"task":"t7qdj8","at":1798580396.0401144,"charge":11,"model":"scripted","size":4041,"prefix":"b2a6e62b23c3","only":["ask","browser_click","browser_open","browser_read","browser_screenshot","browser_type","delegate","delete_file","edit_file","find_tools","forget","list_files","list_schedules","pay","python","read_file","read_result","recall","remember","schedule","search_files","send_file","ship","unschedule","wait","web_fetch","write_file"],"outside":[]}', '{}', 0, 1),
	('chat:~t7qdj8', 3, 't7qdj8', 'Replied', '{"task":"t7qdj8","at":1798580396.0566213,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: Person 5: part one"}', 0, 1),
	('chat:~t7qdj8', 4, 't7qdj8', 'Ended', '{"task":"t7qdj8","at":1798580396.0583203,"outcome":"done","by":""}', '{"text":"Heard: Person 5: part one"}', 0, 1),
	('chat:group6', 25, 'pyhysp', 'Asked', '{"task":"pyhysp","at":1798580396.2707188,"person":{"id":"chat:5","name":"Person 5","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group6","thread":""},"message":"asked31","private":false,"clock":"Tue 2026-12-29 21:39 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"five"}', 0, 1),
	('chat:group6', 26, 'pyhysp', 'Prompted', '{"task":"pyhysp","at":1798580396.2954917,"charge":15,"model":"scripted","size":4760,"prefix":"b2a6e62b23c3","only":null,"outside":[]}', '{}', 0, 1),
	('chat:group6', 27, 'pyhysp', 'Replied', '{"task":"pyhysp","at":1798580396.3052654,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: Person 5: five"}', 0, 1),
	('chat:group6', 28, 'pyhysp', 'Ended', '{"task":"pyhysp","at":1798580396.3056593,"outcome":"done","by":""}', '{"text":"Heard: Person 5: five"}', 0, 1),
	('chat:group6', 29, 'w5y77e', 'Asked', '{"task":"w5y77e","at":1798580396.337965,"person":{"id":"chat:5","name":"Person 5","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group6","thread":""},"message":"asked34","private":false,"clock":"Tue 2026-12-29 21:39 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"six"}', 0, 1),
	('chat:group6', 2, 'p48uru', 'Prompted', '{"task":"p48uru","at":1798580395.563773,"charge":8,"model":"scripted","size":4039,"prefix":"b2a6e62b23c3","only":null,"outside":[]}', '{}', 1, 1),
	('chat:group6', 3, 'p48uru', 'ModelFailed', '{"task":"p48uru","at":1798580395.5680385,"kind":"busy","retry_at":1798580395.824394}', '{"reason":"Try again."}', 1, 1),
	('chat:group6', 4, 'p48uru', 'Prompted', '{"task":"p48uru","at":1798580395.860163,"charge":9,"model":"scripted","size":4039,"prefix":"b2a6e62b23c3","only":null,"outside":[]}', '{}', 1, 1),
	('chat:group6', 5, 'p48uru', 'Replied', '{"task":"p48uru","at":1798580395.8664293,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: Person 5: hiccup"}', 1, 1),
	('chat:group6', 6, 'p48uru', 'Ended', '{"task":"p48uru","at":1798580395.866805,"outcome":"done","by":""}', '{"text":"Heard: Person 5: hiccup"}', 1, 1),
	('chat:group6', 7, 'dz62ha', 'Asked', '{"task":"dz62ha","at":1798580395.9219892,"person":{"id":"chat:5","name":"Person 5","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group6","thread":""},"message":"asked22","private":false,"clock":"Tue 2026-12-29 21:39 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"do delegate {\"tasks\": [\"part one\"]}"}', 1, 1),
	('chat:group6', 20, 'aj8g77', 'Ended', '{"task":"aj8g77","at":1798580396.1871977,"outcome":"done","by":""}', '{"text":"Heard: Person 5: three"}', 1, 1),
	('chat:dm6', 3, 'xn6u3j', 'Replied', '{"task":"xn6u3j","at":1798580396.8031452,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: into the void"}', 0, 1),
	('chat:dm6', 4, 'xn6u3j', 'Ended', '{"task":"xn6u3j","at":1798580396.8062034,"outcome":"done","by":""}', '{"text":"Heard: into the void"}', 0, 1),
	('web:chat:4/aaa251fe51f85487', 1, 'cfwaau', 'Asked', '{"task":"cfwaau","at":1798580396.9124026,"person":{"id":"chat:4","name":"","guest":false,"bot":false,"timezone":""},"place":{"platform":"web","chat":"chat:4","thread":"aaa251fe51f85487"},"message":"aaa251fe51f85487","private":true,"clock":"Tue 2026-12-29 22:39 CET","unattended":false,"alone":true,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"from a program"}', 0, 1),
	('web:chat:4/aaa251fe51f85487', 2, 'cfwaau', 'Noted', '{"task":"cfwaau","at":1798580396.99058,"about":"recalled","speaker":"","outside":[]}', '{"text":"[From memory]\n- I take tea (fact c6544y, Person 4, 2026-12-29)"}', 0, 1),
	('web:chat:4/aaa251fe51f85487', 3, 'cfwaau', 'Prompted', '{"task":"cfwaau","at":1798580397.0068953,"charge":19,"model":"scripted","size":4123,"prefix":"b2a6e62b23c3","only":null,"outside":[]}', '{}', 0, 1),
	('web:chat:4/aaa251fe51f85487', 4, 'cfwaau', 'Replied', '{"task":"cfwaau","at":1798580397.0297716,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: from a program"}', 0, 1),
	('web:chat:4/aaa251fe51f85487', 5, 'cfwaau', 'Ended', '{"task":"cfwaau","at":1798580397.0302794,"outcome":"done","by":""}', '{"text":"Heard: from a program"}', 0, 1),
	('chat:group7', 1, 'h2dynr', 'Asked', '{"task":"h2dynr","at":1798580397.04815,"person":{"id":"chat:4","name":"Person 4","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group7","thread":""},"message":"asked52","private":false,"clock":"Tue 2026-12-29 22:39 CET","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"hello"}', 0, 1),
	('chat:group7', 2, 'h2dynr', 'Prompted', '{"task":"h2dynr","at":1798580397.099859,"charge":20,"model":"scripted","size":4038,"prefix":"b2a6e62b23c3","only":null,"outside":[]}', '{}', 0, 1),
	('chat:group7', 3, 'h2dynr', 'Replied', '{"task":"h2dynr","at":1798580397.11445,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: Person 4: hello"}', 0, 1),
	('chat:group7', 4, 'h2dynr', 'Ended', '{"task":"h2dynr","at":1798580397.1165648,"outcome":"done","by":""}', '{"text":"Heard: Person 4: hello"}', 0, 1),
	('chat:group7', 5, 'kgevke', 'Asked', '{"task":"kgevke","at":1798580397.2122064,"person":{"id":"chat:4","name":"Person 4","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group7","thread":""},"message":"56","private":false,"clock":"Tue 2026-12-29 22:39 CET","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"do pay {\"who\": \"the baker\"}"}', 0, 1),
	('chat:group7', 6, 'kgevke', 'Noted', '{"task":"kgevke","at":1798580397.2187355,"about":"overheard","speaker":"chat:5","outside":[]}', '{"text":"[Overheard] Person 5: \"what a day\""}', 0, 1),
	('chat:group7', 7, 'kgevke', 'Prompted', '{"task":"kgevke","at":1798580397.2795758,"charge":21,"model":"scripted","size":4230,"prefix":"b2a6e62b23c3","only":null,"outside":[]}', '{}', 0, 1),
	('chat:group7', 8, 'kgevke', 'Replied', '{"task":"kgevke","at":1798580397.3023152,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"calls":[{"name":"pay","args":{"who":"the baker"},"id":"kgevke-1"}]}', 0, 1),
	('chat:group7', 9, 'kgevke', 'Opened', '{"task":"kgevke","at":1798580397.3219252,"card":"yv9x8n","kind":"call","call":"kgevke-1","tool":"pay","why":["rule 1 asks for approval."],"terms":{"approvers":["owners"],"quorum":2,"not_requester":false,"personal":false},"grants":[],"expires":4798580397.320382,"copies":[{"platform":"chat","chat":"group7","thread":""},{"platform":"other","chat":"@1","thread":""},{"platform":"other","chat":"@2","thread":""},{"platform":"other","chat":"@3","thread":""}]}', '{"args":{"who":"the baker"}}', 0, 1),
	('chat:group7', 10, 'kgevke', 'Voted', '{"task":"kgevke","at":1798580397.4563458,"card":"yv9x8n","by":{"id":"chat:1","name":"Person 1","guest":false,"bot":false,"timezone":""}}', '{}', 0, 1),
	('chat:group7', 11, 'kgevke', 'Nudged', '{"task":"kgevke","at":1798580397.4922402,"card":"yv9x8n","escalated":false,"copies":[]}', '{}', 0, 1),
	('chat:group8', 1, 'mrk662', 'Asked', '{"task":"mrk662","at":1798580397.5818307,"person":{"id":"chat:5","name":"Person 5","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group8","thread":""},"message":"60","private":false,"clock":"Tue 2026-12-29 21:39 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"do ship {\"item\": \"lamp\"}; ask {\"question\": \"More?\"}"}', 0, 1),
	('chat:group8', 2, 'mrk662', 'Prompted', '{"task":"mrk662","at":1798580397.67108,"charge":22,"model":"scripted","size":4084,"prefix":"b2a6e62b23c3","only":null,"outside":[]}', '{}', 0, 1),
	('chat:group8', 3, 'mrk662', 'Replied', '{"task":"mrk662","at":1798580397.6759262,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"calls":[{"name":"ship","args":{"item":"lamp"},"id":"mrk662-1"},{"name":"ask","args":{"question":"More?"},"id":"mrk662-2"}]}', 0, 1),
	('chat:group8', 4, 'mrk662', 'Opened', '{"task":"mrk662","at":1798580397.6987865,"card":"dkhcz5","kind":"call","call":"mrk662-1","tool":"ship","why":["it changes something."],"terms":{"approvers":["owners"],"quorum":1,"not_requester":false,"personal":false},"grants":["task","hour"],"expires":4798580397.69876,"copies":[{"platform":"chat","chat":"group8","thread":""},{"platform":"other","chat":"@1","thread":""},{"platform":"other","chat":"@2","thread":""},{"platform":"other","chat":"@3","thread":""}]}', '{"args":{"item":"lamp"}}', 0, 1),
	('chat:group8', 5, 'mrk662', 'Voted', '{"task":"mrk662","at":1798580397.7413337,"card":"dkhcz5","by":{"id":"chat:1","name":"Person 1","guest":false,"bot":false,"timezone":""}}', '{}', 0, 1),
	('chat:group8', 6, 'mrk662', 'Decided', '{"task":"mrk662","at":1798580397.7517827,"card":"dkhcz5","choice":"approve","by":[{"id":"chat:1","name":"Person 1","guest":false,"bot":false,"timezone":""}],"grant":"task"}', '{}', 0, 1),
	('chat:group8', 7, 'mrk662', 'Started', '{"task":"mrk662","at":1798580397.7653463,"call":"mrk662-1","tool":"ship","basis":"card dkhcz5","risk":"write","repeatable":false,"background":false}', '{"args":{"item":"lamp"}}', 0, 1),
	('chat:group8', 8, 'mrk662', 'Finished', '{"task":"mrk662","at":1798580397.7807572,"call":"mrk662-1","tool":"ship","status":"done","outside":[],"reveals":[]}', '{"text":"shipped lamp","state":{}}', 0, 1),
	('chat:group8', 9, 'mrk662', 'Started', '{"task":"mrk662","at":1798580397.7972221,"call":"mrk662-2","tool":"ask","basis":"it only reads","risk":"read","repeatable":true,"background":false}', '{"args":{"question":"More?","choices":[],"to":"requester"}}', 0, 1),
	('chat:group8', 10, 'mrk662', 'Opened', '{"task":"mrk662","at":1798580397.8081808,"card":"hk8mv8","kind":"question","call":"mrk662-2","tool":"ask","why":[],"terms":{"approvers":["chat:5"],"quorum":1,"not_requester":false,"personal":true},"grants":[],"expires":4798580397.808165,"copies":[{"platform":"chat","chat":"group8","thread":""}]}', '{"text":"More?"}', 0, 1),
	('chat:group9', 1, 'h7y8yg', 'Asked', '{"task":"h7y8yg","at":1798580397.8450847,"person":{"id":"chat:6","name":"Person 6","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group9","thread":""},"message":"65","private":false,"clock":"Tue 2026-12-29 21:39 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"do wait"}', 0, 1),
	('chat:group9', 2, 'h7y8yg', 'Prompted', '{"task":"h7y8yg","at":1798580397.8870935,"charge":23,"model":"scripted","size":4040,"prefix":"b2a6e62b23c3","only":null,"outside":[]}', '{}', 0, 1),
	('chat:group9', 3, 'h7y8yg', 'Replied', '{"task":"h7y8yg","at":1798580397.9009871,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"calls":[{"name":"wait","id":"h7y8yg-1"}]}', 0, 1),
	('chat:group9', 4, 'h7y8yg', 'Started', '{"task":"h7y8yg","at":1798580397.911415,"call":"h7y8yg-1","tool":"wait","basis":"it only reads","risk":"read","repeatable":true,"background":false}', '{}', 0, 1),
	('chat:group9', 5, 'tux73r', 'Asked', '{"task":"tux73r","at":1798580397.9335632,"person":{"id":"chat:6","name":"Person 6","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group9","thread":""},"message":"66","private":false,"clock":"Tue 2026-12-29 21:39 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"do ship {\"item\": \"anvil\"}"}', 0, 1),
	('chat:group9', 6, 'h7y8yg', 'Finished', '{"task":"h7y8yg","at":1798580397.9712067,"call":"h7y8yg-1","tool":"wait","status":"done","outside":[],"reveals":[]}', '{"text":"Done.","state":{}}', 0, 1),
	('chat:group8', 11, 'mrk662', 'Nudged', '{"task":"mrk662","at":1798580397.9904642,"card":"hk8mv8","escalated":false,"copies":[]}', '{}', 0, 1),
	('chat:group9', 7, 'tux73r', 'Joined', '{"task":"tux73r","at":1798580398.087457,"into":"h7y8yg"}', '{}', 0, 1),
	('chat:group9', 8, 'h7y8yg', 'Prompted', '{"task":"h7y8yg","at":1798580398.1383305,"charge":24,"model":"scripted","size":4235,"prefix":"b2a6e62b23c3","only":null,"outside":[]}', '{}', 0, 1),
	('chat:group9', 9, 'h7y8yg', 'Replied', '{"task":"h7y8yg","at":1798580398.1696677,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"calls":[{"name":"ship","args":{"item":"anvil"},"id":"h7y8yg-2"}]}', 0, 1),
	('chat:group9', 10, 'h7y8yg', 'Opened', '{"task":"h7y8yg","at":1798580398.2193973,"card":"b4t99a","kind":"call","call":"h7y8yg-2","tool":"ship","why":["it changes something."],"terms":{"approvers":["owners"],"quorum":1,"not_requester":false,"personal":false},"grants":["task","hour"],"expires":4798580398.219365,"copies":[{"platform":"chat","chat":"group9","thread":""},{"platform":"other","chat":"@1","thread":""},{"platform":"other","chat":"@2","thread":""},{"platform":"other","chat":"@3","thread":""}]}', '{"args":{"item":"anvil"}}', 0, 1),
	('chat:group9', 11, 'h7y8yg', 'Nudged', '{"task":"h7y8yg","at":1798580398.3675315,"card":"b4t99a","escalated":false,"copies":[]}', '{}', 0, 1),
	('chat:group9', 12, 'h7y8yg', 'Voted', '{"task":"h7y8yg","at":1798580398.407391,"card":"b4t99a","by":{"id":"chat:1","name":"Person 1","guest":false,"bot":false,"timezone":""}}', '{}', 0, 1),
	('chat:group9', 13, 'h7y8yg', 'Decided', '{"task":"h7y8yg","at":1798580398.4224563,"card":"b4t99a","choice":"approve","by":[{"id":"chat:1","name":"Person 1","guest":false,"bot":false,"timezone":""}],"grant":""}', '{}', 0, 1),
	('chat:group9', 14, 'h7y8yg', 'Started', '{"task":"h7y8yg","at":1798580398.517523,"call":"h7y8yg-2","tool":"ship","basis":"card b4t99a","risk":"write","repeatable":false,"background":false}', '{"args":{"item":"anvil"}}', 0, 1),
	('chat:group9', 15, 'h7y8yg', 'Crashed', '{"task":"h7y8yg","at":1798580399.1958208}', '{}', 0, 2),
	('chat:group9', 16, 'h7y8yg', 'Opened', '{"task":"h7y8yg","at":1798580399.2453547,"card":"qqs5k3","kind":"unknown","call":"h7y8yg-2","tool":"ship","why":["sayso stopped while this ran.","It may or may not have had its effect. Check before you choose."],"terms":{"approvers":["owners"],"quorum":1,"not_requester":false,"personal":false},"grants":[],"expires":4798580399.245321,"copies":[{"platform":"chat","chat":"group9","thread":""},{"platform":"other","chat":"@1","thread":""},{"platform":"other","chat":"@2","thread":""},{"platform":"other","chat":"@3","thread":""}]}', '{"args":{"item":"anvil"}}', 0, 2);
INSERT INTO public.facts VALUES
	(1, 'c6544y', 'person chat:4', 'chat:4', 'Person 4', 'I take tea', '[]', 1798580395.1269321, NULL, 'cng9t2', 'cng9t2-1', '040969i 040969take 040969tea', NULL, NULL, DEFAULT);
INSERT INTO public.format VALUES
	(1);
INSERT INTO public.grants VALUES
	('yxye76', 'ship', 'chat:5', 'chat:group8', 'mrk662', NULL, 'chat:1', 0);
INSERT INTO public.link_codes VALUES
	('6698c4e2d650670765ba01bf2c50caa52e8712a7c6b0f58b6213523d927749ce', 'chat:5', 1798580995.5361922);
INSERT INTO public.links VALUES
	('chat:4', '4b83055de40a3400'),
	('other:4', '4b83055de40a3400');
INSERT INTO public.notes VALUES
	('met', 'terminal:owner', ''),
	('met', 'chat:6', ''),
	('met', 'other:5', ''),
	('met', 'chat:1', ''),
	('met', 'other:6', ''),
	('met', 'chat:4', ''),
	('met', 'other:2', ''),
	('met', 'chat:5', ''),
	('met', 'other:1', ''),
	('met', 'chat:3', ''),
	('met', 'other:3', ''),
	('met', 'chat:2', ''),
	('met', 'other:4', ''),
	('timezone', 'chat:4', 'Europe/Berlin'),
	('cap', 'daily_usd', '7'),
	('mark', '', '8382d58730fa43f2');
INSERT INTO public.outbox VALUES
	(40, 'chat:dm6', '', 'last', '1bd78189e1b033d0', '[{"text":"Heard: into the void","plain":true,"task":"xn6u3j","answers":["51"],"outcome":"done"}]', 1798580396.810434, 1, 0, NULL, 0, 'no such chat');
INSERT INTO public.overheard VALUES
	(2, 'chat:group7', 'chat:5', 'Person 5', 1, 'unread so far', 1798580397.5296755);
INSERT INTO public.passages VALUES
	(1, 'jszzue', 'person chat:4', '040969keep 040969this 040969heard 040969attached 040969notes 040969txt 040969saved 040969as 040969attachments 040969notes 040969txt 040969line 0409691 040969the 040969door 040969code 040969is 0409694711 040969line 0409692 040969the 040969door 040969code 040969is 0409694711 040969line 0409693 040969the 040969door 040969code 040969is 0409694711 040969line 0409694 040969the 040969door 040969code 040969is 0409694711 040969line 0409695 040969the 040969door 040969code 040969is 0409694711 040969line 0409696 040969the 040969door 040969code 040969is 0409694711 040969line 0409697 040969the 040969door 040969code 040969is 0409694711 040969line 0409698 040969the 040969door 040969code 040969is 0409694711 040969line 0409699 040969the 040969door 040969code 040969is 0409694711 040969line 04096910 040969the 040969door 040969code 040969is 0409694711 040969line 04096911 040969the 040969door 040969code 040969is 0409694711 040969line 04096912 040969the 040969door 040969code 040969is 0409694711 040969line 04096913 040969the 040969door 040969code 040969is 0409694711 040969line 04096914 040969the 040969door 040969code 040969is 0409694711 040969line 04096915 040969the 040969door 040969code 040969is 0409694711 040969line 04096916 040969the 040969door 040969code 040969is 0409694711 040969line 04096917 040969the 040969door 040969code 040969is 0409694711 040969line 04096918 040969the 040969door 040969code 040969is 0409694711 040969line 04096919 040969the 040969door 040969code 040969is 0409694711 040969line 04096920 040969the 040969door 040969code 040969is 0409694711 040969line 04096921 040969the 040969door 040969code 040969is 0409694711 040969line 04096922 040969the 040969door 040969code 040969is 0409694711 040969line 04096923 040969the 040969door 040969code 040969is 0409694711 040969line 04096924 040969the 040969door 040969code 040969is 0409694711 040969line 04096925 040969the 040969door 040969code 040969is 0409694711 040969line 04096926 040969the 040969door 040969code 040969is 0409694711 040969line 04096927 040969the 040969door 040969code 040969is 0409694711 040969line 04096928 040969the 040969door 040969code 040969is 0409694711 040969line 04096929 040969the 040969door 040969code 040969is 0409694711 040969line 04096930 040969the 040969door 040969code 040969is 0409694711', DEFAULT),
	(2, 'cng9t2', 'person chat:4', '040969do 040969remember 040969fact 040969i 040969take 040969tea 040969result 040969saved 040969as 040969fact 040969c6544y', DEFAULT);
INSERT INTO public.procrastinate_events VALUES
	(63, 32, 'deferred', '2026-12-29 21:39:59.365091+00');
INSERT INTO public.procrastinate_jobs VALUES
	(32, 'chat', 'advance', 0, 'chat:group9', NULL, '{}', 'todo', NULL, 0, false, NULL);
INSERT INTO public.results VALUES
	('jszzue-file2', 'chat:dm4', 'jszzue', '["attachment notes.txt"]', '[saved as attachments/notes.txt]
[line 1] The door code is 4711.
[line 2] The door code is 4711.
[line 3] The door code is 4711.
[line 4] The door code is 4711.
[line 5] The door code is 4711.
[line 6] The door code is 4711.
[line 7] The door code is 4711.
[line 8] The door code is 4711.
[line 9] The door code is 4711.
[line 10] The door code is 4711.
[line 11] The door code is 4711.
[line 12] The door code is 4711.
[line 13] The door code is 4711.
[line 14] The door code is 4711.
[line 15] The door code is 4711.
[line 16] The door code is 4711.
[line 17] The door code is 4711.
[line 18] The door code is 4711.
[line 19] The door code is 4711.
[line 20] The door code is 4711.
[line 21] The door code is 4711.
[line 22] The door code is 4711.
[line 23] The door code is 4711.
[line 24] The door code is 4711.
[line 25] The door code is 4711.
[line 26] The door code is 4711.
[line 27] The door code is 4711.
[line 28] The door code is 4711.
[line 29] The door code is 4711.
[line 30] The door code is 4711.');
INSERT INTO public.schedules VALUES
	('ndw3qv-1', 'chat:4', 'Person 4', 0, 'chat:dm4', 1, 'reminder', 'Renew the lease', '[]', '2100-01-04 09:00', 'Europe/Berlin', 0, 1798580395.4790292, 4102732800, NULL, NULL, NULL, 0);
INSERT INTO public.seen VALUES
	('chat:dm4 asked1', 1798580394.859585),
	('chat:dm4 4', 1798580395.0320296),
	('chat:dm4 asked5', 1798580395.0476508),
	('chat:dm4 asked8', 1798580395.214217),
	('chat:dm4 11', 1798580395.3737144),
	('chat:dm4 12', 1798580395.413475),
	('chat:dm4 asked13', 1798580395.4234679),
	('scheduled ndw3qv-1', 1798580395.4790347),
	('chat:dm4 16', 1798580395.5223663),
	('other:dm4 1', 1798580395.5295718),
	('chat:dm5 17', 1798580395.5335124),
	('chat:group6 asked19', 1798580395.5405667),
	('chat:group6 asked22', 1798580395.9203572),
	('chat:group6 asked25', 1798580396.1435401),
	('chat:group6 asked28', 1798580396.21089),
	('chat:group6 asked31', 1798580396.268008),
	('chat:group6 asked34', 1798580396.336556),
	('chat:dm8 37', 1798580396.4031863),
	('stranger chat:8', 1798580396.41371),
	('chat:dm9 43', 1798580396.5635703),
	('stranger chat:9', 1798580396.5783434),
	('chat:dm1 49', 1798580396.659106),
	('chat:dm6 51', 1798580396.7189128),
	('chat:group7 asked52', 1798580397.0473619),
	('chat:group7 55', 1798580397.1837273),
	('chat:group7 56', 1798580397.2108119),
	('chat:group7 59', 1798580397.529146),
	('chat:group8 60', 1798580397.580686),
	('chat:group9 65', 1798580397.844348),
	('chat:group9 66', 1798580397.926333);
INSERT INTO public.shown VALUES
	('yv9x8n', 'chat:group7', '57', 1798580397.4423769),
	('yv9x8n', 'other:@1', '8', 1798580397.4431465),
	('yv9x8n', 'other:@2', '9', 1798580397.4436474),
	('yv9x8n', 'other:@3', '10', 1798580397.444126),
	('hk8mv8', 'chat:group8', '64', 1798580397.8305078),
	('qqs5k3', 'chat:group9', '71', 1798580399.3547363),
	('qqs5k3', 'other:@1', '23', 1798580399.3625228),
	('qqs5k3', 'other:@2', '24', 1798580399.3633032),
	('qqs5k3', 'other:@3', '25', 1798580399.3637211);
INSERT INTO public.signals VALUES
	(1, 'timers', '', '2026-12-29 21:39:54.684462+00'),
	(2, 'wake', 'retention:daily', '2026-12-29 21:39:54.815085+00'),
	(3, 'event', 'jszzue', '2026-12-29 21:39:54.855571+00'),
	(4, 'wake', 'chat:dm4', '2026-12-29 21:39:54.855571+00'),
	(5, 'timers', '', '2026-12-29 21:39:54.855571+00'),
	(6, 'event', 'jszzue', '2026-12-29 21:39:54.923765+00'),
	(7, 'event', 'jszzue', '2026-12-29 21:39:54.961871+00'),
	(8, 'event', 'jszzue', '2026-12-29 21:39:54.979568+00'),
	(9, 'event', 'jszzue', '2026-12-29 21:39:54.993196+00'),
	(10, 'ended', 'jszzue', '2026-12-29 21:39:54.993196+00'),
	(11, 'outbox', 'chat:dm4', '2026-12-29 21:39:54.993196+00'),
	(12, 'event', '', '2026-12-29 21:39:55.038433+00'),
	(13, 'event', 'cng9t2', '2026-12-29 21:39:55.047249+00'),
	(14, 'wake', 'chat:dm4', '2026-12-29 21:39:55.047249+00'),
	(15, 'event', 'cng9t2', '2026-12-29 21:39:55.076868+00'),
	(16, 'event', 'cng9t2', '2026-12-29 21:39:55.094733+00'),
	(17, 'event', 'cng9t2', '2026-12-29 21:39:55.111578+00'),
	(18, 'event', 'cng9t2', '2026-12-29 21:39:55.160794+00'),
	(19, 'event', 'cng9t2', '2026-12-29 21:39:55.172804+00'),
	(20, 'event', 'cng9t2', '2026-12-29 21:39:55.189212+00'),
	(21, 'ended', 'cng9t2', '2026-12-29 21:39:55.189212+00'),
	(22, 'outbox', 'chat:dm4', '2026-12-29 21:39:55.189212+00'),
	(23, 'event', 'fkpynw', '2026-12-29 21:39:55.213192+00'),
	(24, 'wake', 'chat:dm4', '2026-12-29 21:39:55.213192+00'),
	(25, 'event', 'fkpynw', '2026-12-29 21:39:55.244101+00'),
	(26, 'event', 'fkpynw', '2026-12-29 21:39:55.261521+00'),
	(27, 'event', 'fkpynw', '2026-12-29 21:39:55.278504+00'),
	(28, 'event', 'fkpynw', '2026-12-29 21:39:55.324507+00'),
	(29, 'event', 'fkpynw', '2026-12-29 21:39:55.335443+00'),
	(30, 'event', 'fkpynw', '2026-12-29 21:39:55.34652+00'),
	(31, 'ended', 'fkpynw', '2026-12-29 21:39:55.34652+00'),
	(32, 'outbox', 'chat:dm4', '2026-12-29 21:39:55.34652+00'),
	(33, 'event', '', '2026-12-29 21:39:55.414513+00'),
	(34, 'event', 'ndw3qv', '2026-12-29 21:39:55.423007+00'),
	(35, 'wake', 'chat:dm4', '2026-12-29 21:39:55.423007+00'),
	(36, 'event', 'ndw3qv', '2026-12-29 21:39:55.438406+00'),
	(37, 'event', 'ndw3qv', '2026-12-29 21:39:55.458709+00'),
	(38, 'event', 'ndw3qv', '2026-12-29 21:39:55.467361+00'),
	(39, 'event', 'ndw3qv', '2026-12-29 21:39:55.476265+00'),
	(40, 'timers', '', '2026-12-29 21:39:55.47878+00'),
	(41, 'event', 'ndw3qv', '2026-12-29 21:39:55.499315+00'),
	(42, 'event', 'ndw3qv', '2026-12-29 21:39:55.504352+00'),
	(43, 'event', 'ndw3qv', '2026-12-29 21:39:55.509038+00'),
	(44, 'ended', 'ndw3qv', '2026-12-29 21:39:55.509038+00'),
	(45, 'outbox', 'chat:dm4', '2026-12-29 21:39:55.509038+00'),
	(46, 'outbox', 'chat:@4', '2026-12-29 21:39:55.530376+00'),
	(47, 'event', 'p48uru', '2026-12-29 21:39:55.539936+00'),
	(48, 'wake', 'chat:group6', '2026-12-29 21:39:55.539936+00'),
	(49, 'event', 'p48uru', '2026-12-29 21:39:55.560237+00'),
	(50, 'event', 'p48uru', '2026-12-29 21:39:55.565515+00'),
	(51, 'timers', '', '2026-12-29 21:39:55.571779+00'),
	(52, 'wake', 'chat:group6', '2026-12-29 21:39:55.826142+00'),
	(53, 'event', 'p48uru', '2026-12-29 21:39:55.847324+00'),
	(54, 'event', 'p48uru', '2026-12-29 21:39:55.861832+00'),
	(55, 'ended', 'p48uru', '2026-12-29 21:39:55.861832+00'),
	(56, 'outbox', 'chat:group6', '2026-12-29 21:39:55.861832+00'),
	(57, 'event', 'dz62ha', '2026-12-29 21:39:55.918694+00'),
	(58, 'wake', 'chat:group6', '2026-12-29 21:39:55.918694+00'),
	(59, 'event', 'dz62ha', '2026-12-29 21:39:55.956589+00'),
	(60, 'event', 'dz62ha', '2026-12-29 21:39:55.970508+00'),
	(61, 'event', 'dz62ha', '2026-12-29 21:39:55.989305+00'),
	(62, 'outbox', 'chat:group6', '2026-12-29 21:39:55.995968+00'),
	(63, 'event', 't7qdj8', '2026-12-29 21:39:55.995968+00'),
	(64, 'wake', 'chat:~t7qdj8', '2026-12-29 21:39:55.995968+00'),
	(65, 'event', 'dz62ha', '2026-12-29 21:39:55.995968+00'),
	(66, 'event', 't7qdj8', '2026-12-29 21:39:56.030522+00'),
	(67, 'event', 't7qdj8', '2026-12-29 21:39:56.054709+00'),
	(68, 'ended', 't7qdj8', '2026-12-29 21:39:56.054709+00'),
	(69, 'event', 'dz62ha', '2026-12-29 21:39:56.054709+00'),
	(70, 'wake', 'chat:group6', '2026-12-29 21:39:56.054709+00'),
	(71, 'event', 'dz62ha', '2026-12-29 21:39:56.084568+00'),
	(72, 'event', 'dz62ha', '2026-12-29 21:39:56.09268+00'),
	(73, 'event', 'dz62ha', '2026-12-29 21:39:56.106489+00'),
	(74, 'ended', 'dz62ha', '2026-12-29 21:39:56.106489+00'),
	(75, 'outbox', 'chat:group6', '2026-12-29 21:39:56.106489+00'),
	(76, 'event', 'aj8g77', '2026-12-29 21:39:56.142668+00'),
	(77, 'wake', 'chat:group6', '2026-12-29 21:39:56.142668+00'),
	(78, 'event', 'aj8g77', '2026-12-29 21:39:56.170176+00'),
	(79, 'event', 'aj8g77', '2026-12-29 21:39:56.179716+00'),
	(80, 'ended', 'aj8g77', '2026-12-29 21:39:56.179716+00'),
	(81, 'outbox', 'chat:group6', '2026-12-29 21:39:56.179716+00'),
	(82, 'event', 'h25fxp', '2026-12-29 21:39:56.209841+00'),
	(83, 'wake', 'chat:group6', '2026-12-29 21:39:56.209841+00'),
	(84, 'event', 'h25fxp', '2026-12-29 21:39:56.227046+00'),
	(85, 'event', 'h25fxp', '2026-12-29 21:39:56.239692+00'),
	(86, 'ended', 'h25fxp', '2026-12-29 21:39:56.239692+00'),
	(87, 'outbox', 'chat:group6', '2026-12-29 21:39:56.239692+00'),
	(88, 'event', 'pyhysp', '2026-12-29 21:39:56.267083+00'),
	(89, 'wake', 'chat:group6', '2026-12-29 21:39:56.267083+00'),
	(90, 'event', 'pyhysp', '2026-12-29 21:39:56.288261+00'),
	(91, 'event', 'pyhysp', '2026-12-29 21:39:56.297282+00'),
	(92, 'ended', 'pyhysp', '2026-12-29 21:39:56.297282+00'),
	(93, 'outbox', 'chat:group6', '2026-12-29 21:39:56.297282+00'),
	(94, 'event', 'w5y77e', '2026-12-29 21:39:56.336204+00'),
	(95, 'wake', 'chat:group6', '2026-12-29 21:39:56.336204+00'),
	(96, 'event', '', '2026-12-29 21:39:56.359589+00'),
	(97, 'event', 'w5y77e', '2026-12-29 21:39:56.367732+00'),
	(98, 'event', 'w5y77e', '2026-12-29 21:39:56.376141+00'),
	(99, 'ended', 'w5y77e', '2026-12-29 21:39:56.376141+00'),
	(100, 'outbox', 'chat:group6', '2026-12-29 21:39:56.376141+00'),
	(101, 'outbox', 'chat:@1', '2026-12-29 21:39:56.401385+00'),
	(102, 'outbox', 'chat:@2', '2026-12-29 21:39:56.401385+00'),
	(103, 'outbox', 'chat:@3', '2026-12-29 21:39:56.401385+00'),
	(104, 'outbox', 'other:@1', '2026-12-29 21:39:56.401385+00'),
	(105, 'outbox', 'other:@2', '2026-12-29 21:39:56.401385+00'),
	(106, 'outbox', 'other:@3', '2026-12-29 21:39:56.401385+00'),
	(107, 'outbox', 'chat:dm8', '2026-12-29 21:39:56.401385+00'),
	(108, 'admissions', '', '2026-12-29 21:39:56.444526+00'),
	(109, 'outbox', 'chat:@1', '2026-12-29 21:39:56.444526+00'),
	(110, 'outbox', 'chat:@2', '2026-12-29 21:39:56.444526+00'),
	(111, 'outbox', 'chat:@3', '2026-12-29 21:39:56.444526+00'),
	(112, 'outbox', 'other:@1', '2026-12-29 21:39:56.444526+00'),
	(113, 'outbox', 'other:@2', '2026-12-29 21:39:56.444526+00'),
	(114, 'outbox', 'other:@3', '2026-12-29 21:39:56.444526+00'),
	(115, 'outbox', 'chat:@1', '2026-12-29 21:39:56.561563+00'),
	(116, 'outbox', 'chat:@2', '2026-12-29 21:39:56.561563+00'),
	(117, 'outbox', 'chat:@3', '2026-12-29 21:39:56.561563+00'),
	(118, 'outbox', 'other:@1', '2026-12-29 21:39:56.561563+00'),
	(119, 'outbox', 'other:@2', '2026-12-29 21:39:56.561563+00'),
	(120, 'outbox', 'other:@3', '2026-12-29 21:39:56.561563+00'),
	(121, 'outbox', 'chat:dm9', '2026-12-29 21:39:56.561563+00'),
	(122, 'admissions', '', '2026-12-29 21:39:56.618509+00'),
	(123, 'outbox', 'chat:@1', '2026-12-29 21:39:56.618509+00'),
	(124, 'outbox', 'chat:@2', '2026-12-29 21:39:56.618509+00'),
	(125, 'outbox', 'chat:@3', '2026-12-29 21:39:56.618509+00'),
	(126, 'outbox', 'other:@1', '2026-12-29 21:39:56.618509+00'),
	(127, 'outbox', 'other:@2', '2026-12-29 21:39:56.618509+00'),
	(128, 'outbox', 'other:@3', '2026-12-29 21:39:56.618509+00'),
	(129, 'outbox', 'chat:dm9', '2026-12-29 21:39:56.618509+00'),
	(130, 'event', 'xn6u3j', '2026-12-29 21:39:56.718328+00'),
	(131, 'wake', 'chat:dm6', '2026-12-29 21:39:56.718328+00'),
	(132, 'event', 'xn6u3j', '2026-12-29 21:39:56.763347+00'),
	(133, 'event', 'xn6u3j', '2026-12-29 21:39:56.791319+00'),
	(134, 'ended', 'xn6u3j', '2026-12-29 21:39:56.791319+00'),
	(135, 'outbox', 'chat:dm6', '2026-12-29 21:39:56.791319+00'),
	(136, 'event', 'cfwaau', '2026-12-29 21:39:56.910222+00'),
	(137, 'wake', 'web:chat:4/aaa251fe51f85487', '2026-12-29 21:39:56.910222+00'),
	(138, 'event', 'cfwaau', '2026-12-29 21:39:56.990956+00'),
	(139, 'event', 'cfwaau', '2026-12-29 21:39:56.994894+00'),
	(140, 'event', 'cfwaau', '2026-12-29 21:39:57.014613+00'),
	(141, 'ended', 'cfwaau', '2026-12-29 21:39:57.014613+00'),
	(142, 'outbox', 'web:chat:4/aaa251fe51f85487', '2026-12-29 21:39:57.014613+00'),
	(143, 'event', 'h2dynr', '2026-12-29 21:39:57.046502+00'),
	(144, 'wake', 'chat:group7', '2026-12-29 21:39:57.046502+00'),
	(145, 'web post', '', '2026-12-29 21:39:57.055421+00'),
	(146, 'event', 'h2dynr', '2026-12-29 21:39:57.087844+00'),
	(147, 'event', 'h2dynr', '2026-12-29 21:39:57.110889+00'),
	(148, 'ended', 'h2dynr', '2026-12-29 21:39:57.110889+00'),
	(149, 'outbox', 'chat:group7', '2026-12-29 21:39:57.110889+00'),
	(150, 'event', 'kgevke', '2026-12-29 21:39:57.210179+00'),
	(151, 'wake', 'chat:group7', '2026-12-29 21:39:57.210179+00'),
	(152, 'event', 'kgevke', '2026-12-29 21:39:57.270773+00'),
	(153, 'event', 'kgevke', '2026-12-29 21:39:57.290172+00'),
	(154, 'event', 'kgevke', '2026-12-29 21:39:57.319023+00'),
	(155, 'timers', '', '2026-12-29 21:39:57.319023+00'),
	(156, 'outbox', 'chat:group7', '2026-12-29 21:39:57.319023+00'),
	(157, 'outbox', 'other:@1', '2026-12-29 21:39:57.319023+00'),
	(158, 'outbox', 'other:@2', '2026-12-29 21:39:57.319023+00'),
	(159, 'outbox', 'other:@3', '2026-12-29 21:39:57.319023+00'),
	(160, 'timers', '', '2026-12-29 21:39:57.394264+00'),
	(161, 'wake', 'chat:group7', '2026-12-29 21:39:57.394264+00'),
	(162, 'wake', 'chat:group7', '2026-12-29 21:39:57.430948+00'),
	(163, 'wake', 'chat:group7', '2026-12-29 21:39:57.438179+00'),
	(164, 'event', 'kgevke', '2026-12-29 21:39:57.438179+00'),
	(165, 'outbox', 'chat:group7', '2026-12-29 21:39:57.438179+00'),
	(166, 'outbox', 'other:@1', '2026-12-29 21:39:57.438179+00'),
	(167, 'outbox', 'other:@2', '2026-12-29 21:39:57.438179+00'),
	(168, 'outbox', 'other:@3', '2026-12-29 21:39:57.438179+00'),
	(169, 'timers', '', '2026-12-29 21:39:57.438179+00'),
	(170, 'event', 'mrk662', '2026-12-29 21:39:57.567176+00'),
	(171, 'wake', 'chat:group8', '2026-12-29 21:39:57.567176+00'),
	(172, 'event', 'mrk662', '2026-12-29 21:39:57.655808+00'),
	(173, 'event', 'mrk662', '2026-12-29 21:39:57.6739+00'),
	(174, 'event', 'mrk662', '2026-12-29 21:39:57.696143+00'),
	(175, 'timers', '', '2026-12-29 21:39:57.696143+00'),
	(176, 'outbox', 'chat:group8', '2026-12-29 21:39:57.696143+00'),
	(177, 'outbox', 'other:@1', '2026-12-29 21:39:57.696143+00'),
	(178, 'outbox', 'other:@2', '2026-12-29 21:39:57.696143+00'),
	(179, 'outbox', 'other:@3', '2026-12-29 21:39:57.696143+00'),
	(180, 'timers', '', '2026-12-29 21:39:57.714184+00'),
	(181, 'wake', 'chat:group8', '2026-12-29 21:39:57.720148+00'),
	(182, 'wake', 'chat:group8', '2026-12-29 21:39:57.738624+00'),
	(183, 'event', 'mrk662', '2026-12-29 21:39:57.738624+00'),
	(184, 'outbox', 'chat:group8', '2026-12-29 21:39:57.738624+00'),
	(185, 'outbox', 'other:@1', '2026-12-29 21:39:57.738624+00'),
	(186, 'outbox', 'other:@2', '2026-12-29 21:39:57.738624+00'),
	(187, 'outbox', 'other:@3', '2026-12-29 21:39:57.738624+00'),
	(188, 'event', 'mrk662', '2026-12-29 21:39:57.764442+00'),
	(189, 'event', 'mrk662', '2026-12-29 21:39:57.776562+00'),
	(190, 'event', 'mrk662', '2026-12-29 21:39:57.796546+00'),
	(191, 'event', 'mrk662', '2026-12-29 21:39:57.807447+00'),
	(192, 'timers', '', '2026-12-29 21:39:57.807447+00'),
	(193, 'outbox', 'chat:group8', '2026-12-29 21:39:57.807447+00'),
	(194, 'timers', '', '2026-12-29 21:39:57.815686+00'),
	(195, 'wake', 'chat:group8', '2026-12-29 21:39:57.819692+00'),
	(196, 'event', 'h7y8yg', '2026-12-29 21:39:57.843885+00'),
	(197, 'wake', 'chat:group9', '2026-12-29 21:39:57.843885+00'),
	(198, 'event', 'h7y8yg', '2026-12-29 21:39:57.880319+00'),
	(199, 'event', 'h7y8yg', '2026-12-29 21:39:57.894756+00'),
	(200, 'event', 'h7y8yg', '2026-12-29 21:39:57.908672+00'),
	(201, 'wake', 'chat:group8', '2026-12-29 21:39:57.916135+00'),
	(202, 'event', 'tux73r', '2026-12-29 21:39:57.922889+00'),
	(203, 'wake', 'chat:group9', '2026-12-29 21:39:57.922889+00'),
	(204, 'event', 'h7y8yg', '2026-12-29 21:39:57.970177+00'),
	(205, 'event', 'mrk662', '2026-12-29 21:39:57.977047+00'),
	(206, 'outbox', 'chat:group8', '2026-12-29 21:39:57.977047+00'),
	(207, 'timers', '', '2026-12-29 21:39:57.977047+00'),
	(208, 'event', 'tux73r', '2026-12-29 21:39:58.082201+00'),
	(209, 'event', 'h7y8yg', '2026-12-29 21:39:58.121215+00'),
	(210, 'event', 'h7y8yg', '2026-12-29 21:39:58.153814+00'),
	(211, 'event', 'h7y8yg', '2026-12-29 21:39:58.218282+00'),
	(212, 'timers', '', '2026-12-29 21:39:58.218282+00'),
	(213, 'outbox', 'chat:group9', '2026-12-29 21:39:58.218282+00'),
	(214, 'outbox', 'other:@1', '2026-12-29 21:39:58.218282+00'),
	(215, 'outbox', 'other:@2', '2026-12-29 21:39:58.218282+00'),
	(216, 'outbox', 'other:@3', '2026-12-29 21:39:58.218282+00'),
	(217, 'timers', '', '2026-12-29 21:39:58.272944+00'),
	(218, 'wake', 'chat:group9', '2026-12-29 21:39:58.308284+00'),
	(219, 'event', 'h7y8yg', '2026-12-29 21:39:58.342729+00'),
	(220, 'outbox', 'chat:group9', '2026-12-29 21:39:58.342729+00'),
	(221, 'outbox', 'other:@1', '2026-12-29 21:39:58.342729+00'),
	(222, 'outbox', 'other:@2', '2026-12-29 21:39:58.342729+00'),
	(223, 'outbox', 'other:@3', '2026-12-29 21:39:58.342729+00'),
	(224, 'timers', '', '2026-12-29 21:39:58.342729+00'),
	(225, 'wake', 'chat:group9', '2026-12-29 21:39:58.389282+00'),
	(226, 'event', 'h7y8yg', '2026-12-29 21:39:58.389282+00'),
	(227, 'outbox', 'chat:group9', '2026-12-29 21:39:58.389282+00'),
	(228, 'outbox', 'other:@1', '2026-12-29 21:39:58.389282+00'),
	(229, 'outbox', 'other:@2', '2026-12-29 21:39:58.389282+00'),
	(230, 'outbox', 'other:@3', '2026-12-29 21:39:58.389282+00'),
	(231, 'event', 'h7y8yg', '2026-12-29 21:39:58.515536+00'),
	(232, 'wake', 'chat:group9', '2026-12-29 21:39:58.579731+00'),
	(233, 'timers', '', '2026-12-29 21:39:59.016762+00'),
	(234, 'wake', 'retention:daily', '2026-12-29 21:39:59.088416+00'),
	(235, 'event', 'h7y8yg', '2026-12-29 21:39:59.188695+00'),
	(236, 'timers', '', '2026-12-29 21:39:59.188695+00'),
	(237, 'event', 'h7y8yg', '2026-12-29 21:39:59.243693+00'),
	(238, 'timers', '', '2026-12-29 21:39:59.243693+00'),
	(239, 'outbox', 'chat:group9', '2026-12-29 21:39:59.243693+00'),
	(240, 'outbox', 'other:@1', '2026-12-29 21:39:59.243693+00'),
	(241, 'outbox', 'other:@2', '2026-12-29 21:39:59.243693+00'),
	(242, 'outbox', 'other:@3', '2026-12-29 21:39:59.243693+00'),
	(243, 'timers', '', '2026-12-29 21:39:59.295808+00'),
	(244, 'wake', 'chat:group9', '2026-12-29 21:39:59.295808+00'),
	(245, 'wake', 'chat:group9', '2026-12-29 21:39:59.365091+00'),
	(246, 'wake', 'chat:group9', '2026-12-29 21:39:59.374207+00');
INSERT INTO public.spending VALUES
	('2026-12-29', 'chat:4', 0.004500000000000032),
	('2026-12-29', 'chat:5', 0.004500000000000032),
	('2026-12-29', 'chat:6', 0.001350000000000004),
	('2026-12-29', '*', 0.010350000000000067);
INSERT INTO public.tasks VALUES
	('jszzue', 'chat:dm4', 'chat:dm4', 'chat:4', 'Person 4', 1, 'done', 1798580394.8848329, NULL, NULL, 0),
	('cng9t2', 'chat:dm4', 'chat:dm4', 'chat:4', 'Person 4', 1, 'done', 1798580395.0602062, NULL, NULL, 0),
	('fkpynw', 'chat:dm4', 'chat:dm4', 'chat:4', 'Person 4', 1, 'done', 1798580395.2228363, NULL, NULL, 0),
	('ndw3qv', 'chat:dm4', 'chat:dm4', 'chat:4', 'Person 4', 1, 'done', 1798580395.4253523, NULL, NULL, 0),
	('p48uru', 'chat:group6', 'chat:group6', 'chat:5', 'Person 5', 0, 'done', 1798580395.5416937, NULL, NULL, 0),
	('t7qdj8', 'chat:~t7qdj8', 'chat:group6', 'chat:5', 'Person 5', 0, 'done', 1798580396.0027146, 'dz62ha', NULL, 0),
	('dz62ha', 'chat:group6', 'chat:group6', 'chat:5', 'Person 5', 0, 'done', 1798580395.9219892, NULL, NULL, 0),
	('aj8g77', 'chat:group6', 'chat:group6', 'chat:5', 'Person 5', 0, 'done', 1798580396.146494, NULL, NULL, 0),
	('h25fxp', 'chat:group6', 'chat:group6', 'chat:5', 'Person 5', 0, 'done', 1798580396.2117777, NULL, NULL, 0),
	('pyhysp', 'chat:group6', 'chat:group6', 'chat:5', 'Person 5', 0, 'done', 1798580396.2707188, NULL, NULL, 0),
	('w5y77e', 'chat:group6', 'chat:group6', 'chat:5', 'Person 5', 0, 'done', 1798580396.337965, NULL, NULL, 0),
	('xn6u3j', 'chat:dm6', 'chat:dm6', 'chat:6', 'Person 6', 1, 'done', 1798580396.7222643, NULL, NULL, 0),
	('cfwaau', 'web:chat:4/aaa251fe51f85487', 'web:chat:4', 'chat:4', '', 1, 'done', 1798580396.9124026, NULL, NULL, 0),
	('h2dynr', 'chat:group7', 'chat:group7', 'chat:4', 'Person 4', 0, 'done', 1798580397.04815, NULL, NULL, 0),
	('kgevke', 'chat:group7', 'chat:group7', 'chat:4', 'Person 4', 0, 'waiting', 1798580397.2122064, NULL, NULL, 0),
	('mrk662', 'chat:group8', 'chat:group8', 'chat:5', 'Person 5', 0, 'waiting', 1798580397.5818307, NULL, NULL, 0),
	('tux73r', 'chat:group9', 'chat:group9', 'chat:6', 'Person 6', 0, 'joined', 1798580397.9335632, NULL, NULL, 0),
	('h7y8yg', 'chat:group9', 'chat:group9', 'chat:6', 'Person 6', 0, 'waiting', 1798580397.8450847, NULL, NULL, 0);
INSERT INTO public.timers VALUES
	('schedule:ndw3qv-1', 4102732800),
	('chat:group7', 4798580397.320382),
	('chat:group8', 4798580397.808165),
	('retention:daily', 1798666799.2142155),
	('chat:group9', 1798580399.3453546);
INSERT INTO public.web_posts VALUES
	(1, 'f843a2a4b51d3e6a0', 'web:chat:4/aaa251fe51f85487', 'chat:4', 1798580397.063948, 'cfwaau', '', '{"post":{"text":"Heard: from a program","task":"cfwaau","answers":["aaa251fe51f85487"],"outcome":"done"}}', NULL);
SELECT pg_catalog.setval('public.audit_id_seq', 4, true);
SELECT pg_catalog.setval('public.charges_id_seq', 24, true);
SELECT pg_catalog.setval('public.errands_id_seq', 1, false);
SELECT pg_catalog.setval('public.facts_number_seq', 1, true);
SELECT pg_catalog.setval('public.outbox_id_seq', 80, true);
SELECT pg_catalog.setval('public.overheard_id_seq', 2, true);
SELECT pg_catalog.setval('public.passages_number_seq', 2, true);
SELECT pg_catalog.setval('public.procrastinate_events_id_seq', 63, true);
SELECT pg_catalog.setval('public.procrastinate_jobs_id_seq', 32, true);
SELECT pg_catalog.setval('public.procrastinate_periodic_defers_id_seq', 1, false);
SELECT pg_catalog.setval('public.procrastinate_workers_id_seq', 2, true);
SELECT pg_catalog.setval('public.signals_id_seq', 246, true);
SELECT pg_catalog.setval('public.web_posts_id_seq', 1, true);
ALTER TABLE ONLY public.admissions
    ADD CONSTRAINT admissions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.admit_cards
    ADD CONSTRAINT admit_cards_person_key UNIQUE (person);
ALTER TABLE ONLY public.admit_cards
    ADD CONSTRAINT admit_cards_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.answers
    ADD CONSTRAINT answers_pkey PRIMARY KEY (room, message);
ALTER TABLE ONLY public.api_requests
    ADD CONSTRAINT api_requests_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.api_tokens
    ADD CONSTRAINT api_tokens_digest_key UNIQUE (digest);
ALTER TABLE ONLY public.api_tokens
    ADD CONSTRAINT api_tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.cards
    ADD CONSTRAINT cards_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.charges
    ADD CONSTRAINT charges_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.errands
    ADD CONSTRAINT errands_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (conversation, seq);
ALTER TABLE ONLY public.facts
    ADD CONSTRAINT facts_call_id_key UNIQUE (call_id);
ALTER TABLE ONLY public.facts
    ADD CONSTRAINT facts_id_key UNIQUE (id);
ALTER TABLE ONLY public.facts
    ADD CONSTRAINT facts_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.link_codes
    ADD CONSTRAINT link_codes_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.links
    ADD CONSTRAINT links_pkey PRIMARY KEY (account);
ALTER TABLE ONLY public.notes
    ADD CONSTRAINT notes_pkey PRIMARY KEY (topic, key);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.overheard
    ADD CONSTRAINT overheard_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.passages
    ADD CONSTRAINT passages_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.passages
    ADD CONSTRAINT passages_task_key UNIQUE (task);
ALTER TABLE ONLY public.procrastinate_events
    ADD CONSTRAINT procrastinate_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_jobs
    ADD CONSTRAINT procrastinate_jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_unique UNIQUE (task_name, periodic_id, defer_timestamp);
ALTER TABLE ONLY public.procrastinate_workers
    ADD CONSTRAINT procrastinate_workers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.results
    ADD CONSTRAINT results_pkey PRIMARY KEY (handle);
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.seen
    ADD CONSTRAINT seen_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.shown
    ADD CONSTRAINT shown_pkey PRIMARY KEY (slot, place);
ALTER TABLE ONLY public.signals
    ADD CONSTRAINT signals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.spending
    ADD CONSTRAINT spending_pkey PRIMARY KEY (day, person);
ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.timers
    ADD CONSTRAINT timers_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.web_posts
    ADD CONSTRAINT web_posts_message_key UNIQUE (message);
ALTER TABLE ONLY public.web_posts
    ADD CONSTRAINT web_posts_pkey PRIMARY KEY (id);
CREATE INDEX admit_cards_open ON public.admit_cards USING btree (created) WHERE (verdict IS NULL);
CREATE INDEX cards_open ON public.cards USING btree (created) WHERE (verdict IS NULL);
CREATE INDEX charges_by_day ON public.charges USING btree (day);
CREATE INDEX charges_by_task ON public.charges USING btree (task);
CREATE INDEX charges_reserved ON public.charges USING btree (day) WHERE (status = 'reserved'::text);
CREATE INDEX events_by_task ON public.events USING btree (task, seq);
CREATE INDEX events_in_window ON public.events USING btree (conversation, shelved, seq);
CREATE INDEX facts_by_expiry ON public.facts USING btree (expires) WHERE (expires IS NOT NULL);
CREATE INDEX facts_by_person ON public.facts USING btree (person);
CREATE INDEX facts_by_scope ON public.facts USING btree (scope, number);
CREATE INDEX facts_by_stem ON public.facts USING gin (stems);
CREATE INDEX grants_by_conversation ON public.grants USING btree (conversation);
CREATE INDEX idx_procrastinate_jobs_worker_not_null ON public.procrastinate_jobs USING btree (worker_id) WHERE ((worker_id IS NOT NULL) AND (status = 'doing'::public.procrastinate_job_status));
CREATE INDEX idx_procrastinate_workers_last_heartbeat ON public.procrastinate_workers USING btree (last_heartbeat);
CREATE INDEX jobs_by_lock ON public.procrastinate_jobs USING btree (lock, status);
CREATE INDEX links_by_circle ON public.links USING btree (circle);
CREATE INDEX outbox_by_place ON public.outbox USING btree (place, id);
CREATE INDEX overheard_by_conversation ON public.overheard USING btree (conversation, id);
CREATE INDEX passages_by_stem ON public.passages USING gin (stems);
CREATE INDEX procrastinate_events_job_id_fkey_v1 ON public.procrastinate_events USING btree (job_id);
CREATE INDEX procrastinate_jobs_id_lock_idx_v1 ON public.procrastinate_jobs USING btree (id, lock) WHERE (status = ANY (ARRAY['todo'::public.procrastinate_job_status, 'doing'::public.procrastinate_job_status]));
CREATE UNIQUE INDEX procrastinate_jobs_lock_idx_v1 ON public.procrastinate_jobs USING btree (lock) WHERE (status = 'doing'::public.procrastinate_job_status);
CREATE INDEX procrastinate_jobs_priority_idx_v1 ON public.procrastinate_jobs USING btree (priority DESC, id) WHERE (status = 'todo'::public.procrastinate_job_status);
CREATE INDEX procrastinate_jobs_queue_name_idx_v1 ON public.procrastinate_jobs USING btree (queue_name);
CREATE UNIQUE INDEX procrastinate_jobs_queueing_lock_idx_v1 ON public.procrastinate_jobs USING btree (queueing_lock) WHERE (status = 'todo'::public.procrastinate_job_status);
CREATE INDEX procrastinate_periodic_defers_job_id_fkey_v1 ON public.procrastinate_periodic_defers USING btree (job_id);
CREATE INDEX results_by_task ON public.results USING btree (task);
CREATE INDEX schedules_by_person ON public.schedules USING btree (person);
CREATE INDEX seen_by_time ON public.seen USING btree (at);
CREATE INDEX signals_by_time ON public.signals USING btree (at);
CREATE INDEX tasks_by_parent ON public.tasks USING btree (parent) WHERE (parent IS NOT NULL);
CREATE INDEX tasks_by_person ON public.tasks USING btree (person, created);
CREATE INDEX tasks_by_status ON public.tasks USING btree (status, room);
CREATE INDEX tasks_by_time ON public.tasks USING btree (created);
CREATE INDEX tasks_with_words ON public.tasks USING btree (created) WHERE (erased = 0);
CREATE INDEX timers_by_time ON public.timers USING btree (at);
CREATE INDEX web_posts_by_conversation ON public.web_posts USING btree (conversation, id);
CREATE INDEX web_posts_by_task ON public.web_posts USING btree (task);
CREATE TRIGGER procrastinate_jobs_notify_queue_job_aborted_v1 AFTER UPDATE OF abort_requested ON public.procrastinate_jobs FOR EACH ROW WHEN (((old.abort_requested = false) AND (new.abort_requested = true) AND (new.status = 'doing'::public.procrastinate_job_status))) EXECUTE FUNCTION public.procrastinate_notify_queue_abort_job_v1();
CREATE TRIGGER procrastinate_jobs_notify_queue_job_inserted_v1 AFTER INSERT ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.status = 'todo'::public.procrastinate_job_status)) EXECUTE FUNCTION public.procrastinate_notify_queue_job_inserted_v1();
CREATE TRIGGER procrastinate_trigger_abort_requested_events_v1 AFTER UPDATE OF abort_requested ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.abort_requested = true)) EXECUTE FUNCTION public.procrastinate_trigger_abort_requested_events_procedure_v1();
CREATE TRIGGER procrastinate_trigger_delete_jobs_v1 BEFORE DELETE ON public.procrastinate_jobs FOR EACH ROW EXECUTE FUNCTION public.procrastinate_unlink_periodic_defers_v1();
CREATE TRIGGER procrastinate_trigger_scheduled_events_v1 AFTER INSERT OR UPDATE ON public.procrastinate_jobs FOR EACH ROW WHEN (((new.scheduled_at IS NOT NULL) AND (new.status = 'todo'::public.procrastinate_job_status))) EXECUTE FUNCTION public.procrastinate_trigger_function_scheduled_events_v1();
CREATE TRIGGER procrastinate_trigger_status_events_insert_v1 AFTER INSERT ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.status = 'todo'::public.procrastinate_job_status)) EXECUTE FUNCTION public.procrastinate_trigger_function_status_events_insert_v1();
CREATE TRIGGER procrastinate_trigger_status_events_update_v1 AFTER UPDATE OF status ON public.procrastinate_jobs FOR EACH ROW EXECUTE FUNCTION public.procrastinate_trigger_function_status_events_update_v1();
ALTER TABLE ONLY public.errands
    ADD CONSTRAINT errands_gateway_fkey FOREIGN KEY (gateway) REFERENCES public.procrastinate_workers(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.errands
    ADD CONSTRAINT errands_process_fkey FOREIGN KEY (process) REFERENCES public.procrastinate_workers(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.gateway
    ADD CONSTRAINT gateway_process_fkey FOREIGN KEY (process) REFERENCES public.procrastinate_workers(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.procrastinate_events
    ADD CONSTRAINT procrastinate_events_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.procrastinate_jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.procrastinate_jobs
    ADD CONSTRAINT procrastinate_jobs_worker_id_fkey FOREIGN KEY (worker_id) REFERENCES public.procrastinate_workers(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.procrastinate_jobs(id);
