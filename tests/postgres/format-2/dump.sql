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
    process bigint DEFAULT (current_setting('sayso.process'::text, true))::bigint,
    held double precision DEFAULT 0 NOT NULL,
    estimated bigint DEFAULT 0 NOT NULL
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
CREATE TABLE public.set_aside (
    id bigint NOT NULL,
    at double precision NOT NULL,
    what text NOT NULL,
    conversation text NOT NULL,
    task text NOT NULL,
    why text NOT NULL,
    written double precision NOT NULL,
    stored text NOT NULL
);
ALTER TABLE public.set_aside ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.set_aside_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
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
CREATE TABLE public.sources (
    source text NOT NULL,
    task text NOT NULL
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
	('chat:8', 'blocked', 'chat:1', 1798585578.6483293),
	('chat:9', 'admitted', 'chat:1', 1798585578.7195725);
INSERT INTO public.answers VALUES
	('chat:dm4', '3', 'zhfmf3'),
	('chat:dm4', '7', 'rk5a3g'),
	('chat:dm4', '10', 'zveyxc'),
	('chat:dm4', '15', 'ezskkq'),
	('chat:group6', '21', 'e3uxgt'),
	('chat:group6', '24', 'ndfej4'),
	('chat:group6', '27', 'x6mnyy'),
	('chat:group6', '30', 'yjs2c5'),
	('chat:group6', '33', 'uscef5'),
	('chat:group6', '36', 'wmk7dd'),
	('web:chat:4', 'a085300c2086dc8e0', 'r35ecn'),
	('chat:group5', '59', 'p8rr4t'),
	('chat:group7', '65', 'r9judf');
INSERT INTO public.api_requests VALUES
	('0144e3365e3659448c357530d1e18db8ac3fa3cb6a79d36339fdf8d713f19754', '6faa43bc249e158847161d4328119ddd079157c32af2303aecdd5f8b060ddd92', 'r35ecn', 1798585578.856389);
INSERT INTO public.api_tokens VALUES
	('vfyr8z', 'db6730becd37ed354f653a5ef8a5ffed8e9a2d60efbb448ce34266f0487c24d4', 'chat:4', '', 1798585578.8479474);
INSERT INTO public.audit VALUES
	(1, 1798585578.6488085, 'chat:1', 'block', 'chat:8'),
	(2, 1798585578.7184014, 'chat:1', 'allow', 'chat:9'),
	(3, 1798585578.7813964, 'chat:1', 'budget', 'daily 7'),
	(4, 1798585578.8484387, 'terminal:owner', 'token', 'made vfyr8z for chat:4'),
	(5, 1798585578.9216225, 'chat:1', 'budget', 'person 0 today'),
	(6, 1798585578.9680848, 'chat:1', 'budget', 'person reset today'),
	(7, 1798585579.0209234, '', 'set aside', 'a step of task p8rr4t in chat:group5 (its content is garbled)');
INSERT INTO public.cards VALUES
	('fcdzqa', 'chat:~chat:8', 'knock-7d1be8d361ec', 1798585578.6125357, 'Blocked by Person 1'),
	('fj7ec2', 'chat:~chat:9', 'knock-7d3469a8472c', 1798585578.6826856, 'Admitted by Person 1'),
	('kwacpg', 'chat:group7', 'fcaaq5', 1798585579.101613, NULL),
	('vnfsdt', 'chat:group8', 'ew3c5m', 1798585579.1609094, 'Approved by Person 1'),
	('q6yvhw', 'chat:group8', 'ew3c5m', 1798585579.3006492, NULL),
	('xdtasa', 'chat:group9', 'fp4uj2', 1798585579.3747308, 'Approved by Person 1'),
	('wwxjkt', 'chat:group9', 'fp4uj2', 1798585579.5789506, NULL);
INSERT INTO public.charges VALUES
	(1, 'zhfmf3', 'chat:4', '2026-12-29', 1798585577.7441196, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.079506, 0),
	(25, 'fp4uj2', 'chat:6', '2026-12-29', 1798585579.3635526, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.062325, 0),
	(2, 'rk5a3g', 'chat:4', '2026-12-29', 1798585577.7849247, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.076398, 0),
	(16, 'yjs2c5', 'chat:5', '2026-12-29', 1798585578.561725, 'summary', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.065664, 0),
	(3, 'rk5a3g', 'chat:4', '2026-12-29', 1798585577.812054, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.062187, 0),
	(4, 'zveyxc', 'chat:4', '2026-12-29', 1798585577.8402073, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.062133, 0),
	(5, 'zveyxc', 'chat:4', '2026-12-29', 1798585577.8683605, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.063192, 0),
	(17, 'wmk7dd', 'chat:5', '2026-12-29', 1798585578.579912, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.062067, 0),
	(6, 'ezskkq', 'chat:4', '2026-12-29', 1798585577.9192307, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.076755, 0),
	(7, 'ezskkq', 'chat:4', '2026-12-29', 1798585577.9351757, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.062427, 0),
	(8, 'e3uxgt', 'chat:5', '2026-12-29', 1798585577.984697, 'step', 'scripted', '', 'settled', 0, 0, 0, 0, 0, 1, 0.076344, 0),
	(18, 'fzwzbt', 'chat:6', '2026-12-29', 1798585578.8168101, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.076335, 0),
	(9, 'e3uxgt', 'chat:5', '2026-12-29', 1798585578.3851514, 'retry', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.076344, 0),
	(10, 'ndfej4', 'chat:5', '2026-12-29', 1798585578.4137666, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.062169, 0),
	(11, 'ndfej4', 'chat:5', '2026-12-29', 1798585578.4322531, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.07635, 0),
	(19, 'r35ecn', 'chat:4', '2026-12-29', 1798585578.8782754, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.076596, 0),
	(12, 'ndfej4', 'chat:5', '2026-12-29', 1798585578.4529543, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.062322, 0),
	(13, 'x6mnyy', 'chat:5', '2026-12-29', 1798585578.4804606, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.062229, 0),
	(14, 'yjs2c5', 'chat:5', '2026-12-29', 1798585578.5112457, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.062073, 0),
	(15, 'uscef5', 'chat:5', '2026-12-29', 1798585578.5383248, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.06207, 0),
	(20, 'p8rr4t', 'chat:6', '2026-12-29', 1798585578.983596, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.076365, 0),
	(21, 'r9judf', 'chat:4', '2026-12-29', 1798585579.0525112, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.076341, 0),
	(22, 'fcaaq5', 'chat:4', '2026-12-29', 1798585579.08973, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.062316, 0),
	(23, 'ew3c5m', 'chat:5', '2026-12-29', 1798585579.1508, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.076479, 0),
	(24, 'fp4uj2', 'chat:6', '2026-12-29', 1798585579.3367813, 'step', 'scripted', '', 'settled', 100, 10, 0, 0, 0.00045, 1, 0.076347, 0);
INSERT INTO public.events VALUES
	('chat:dm4', 1, 'zhfmf3', 'Asked', '{"task":"zhfmf3","at":1798585577.7037332,"person":{"id":"chat:4","name":"Person 4","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"dm4","thread":""},"message":"asked1","private":true,"clock":"Tue 2026-12-29 23:06 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"keep this","attachments":[{"name":"notes.txt","media_type":"text/plain","size":690,"ref":"notes.txt"}]}', 1, 1),
	('chat:dm4', 2, 'zhfmf3', 'Fetching', '{"task":"zhfmf3","at":1798585577.7191207}', '{}', 1, 1),
	('chat:dm4', 3, 'zhfmf3', 'Noted', '{"task":"zhfmf3","at":1798585577.7358487,"about":"attachment","speaker":"","outside":["attachment notes.txt"]}', '{"text":"[Attached: \"notes.txt\"]\n[saved as attachments/notes.txt]\n[line 1] The door code is 4711.\n[line 2] The door code is 4711.\n[line 3] The door code is 4711.\n[line 4] The door code is 4711.\n[line 5] The door code is 4711.\n[line 6] The door code is 4711.\n[line 7] The door code is 4711.\n[line 8] The door code is 4711.\n[line 9] The door code is 4711.\n[line 10] The door code is 4711.\n[line 11] The door code is 4711.\n[line 12] The door code is 4711.\n[line 13] The door code is 4711.\n[line 14] The door code is 4711.\n[line 15] The door code is 4711.\n[line 16] The door code is 4711.\n[line 17] The door code is 4711.\n[line 18] The door code is 4711.\n[line 19] The door code is 4711.\n[line 20] The door code is 4711.\n[line 21] The door code is 4711.\n[line 22] The door code is 4711.\n[line 23] The door code is 4711.\n[line 24] The door code is 4711.\n[line 25] The door code is 4711.\n[line 26] The door code is 4711.\n[line 27] The door code is 4711.\n[line 28] The door code is 4711.\n[line 29] The door code is 4711.\n[line 30] The door code is 4711."}', 1, 1),
	('chat:dm4', 4, 'zhfmf3', 'Prompted', '{"task":"zhfmf3","at":1798585577.7453532,"charge":1,"model":"scripted","size":5222,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":["attachment notes.txt"]}', '{}', 1, 1),
	('chat:dm4', 8, 'rk5a3g', 'Asked', '{"task":"rk5a3g","at":1798585577.7758498,"person":{"id":"chat:4","name":"Person 4","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"dm4","thread":""},"message":"asked5","private":true,"clock":"Tue 2026-12-29 23:06 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"do remember {\"fact\": \"I take tea\"}"}', 1, 1),
	('chat:dm4', 9, 'rk5a3g', 'Prompted', '{"task":"rk5a3g","at":1798585577.7852592,"charge":2,"model":"scripted","size":4186,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":[]}', '{}', 1, 1),
	('chat:dm4', 10, 'rk5a3g', 'Replied', '{"task":"rk5a3g","at":1798585577.788732,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"calls":[{"name":"remember","args":{"fact":"I take tea"},"id":"rk5a3g-1"}]}', 1, 1),
	('chat:dm4', 11, 'rk5a3g', 'Started', '{"task":"rk5a3g","at":1798585577.7926161,"call":"rk5a3g-1","tool":"remember","basis":"it is the requester''s own","risk":"write","repeatable":true,"background":false}', '{"args":{"fact":"I take tea","replaces":"","days":0.0,"everyone":false}}', 1, 1),
	('chat:dm4', 12, 'rk5a3g', 'Finished', '{"task":"rk5a3g","at":1798585577.807166,"call":"rk5a3g-1","tool":"remember","status":"done","outside":[],"reveals":[],"public":false}', '{"text":"Saved as fact phmrs8.","state":{}}', 1, 1),
	('chat:dm4', 13, 'rk5a3g', 'Prompted', '{"task":"rk5a3g","at":1798585577.8124416,"charge":3,"model":"scripted","size":4335,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":[]}', '{}', 1, 1),
	('chat:dm4', 14, 'rk5a3g', 'Replied', '{"task":"rk5a3g","at":1798585577.8156905,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Result: Saved as fact phmrs8."}', 1, 1),
	('chat:dm4', 15, 'rk5a3g', 'Ended', '{"task":"rk5a3g","at":1798585577.8184602,"outcome":"done","by":""}', '{"text":"Result: Saved as fact phmrs8."}', 1, 1),
	('chat:dm4', 23, 'zveyxc', 'Ended', '{"task":"zveyxc","at":1798585577.8762617,"outcome":"done","by":""}', '{"text":"Result: Earlier conversation:\n2026-12-29 Person 4: keep this\n  You: Heard: [Attached: \"notes.txt\"] [saved as attachments/notes.txt] [line 1] The door code is 4711. [line 2] The door code is 4711. [line 3] The door code is 4711. [line 4] The door code is 4711. [line 5] The door code is 4711. [line 6] The door code is 4711. [line 7] The door code is 4711. [line 8] The…"}', 1, 1),
	('chat:dm4', 16, 'zveyxc', 'Asked', '{"task":"zveyxc","at":1798585577.8291574,"person":{"id":"chat:4","name":"Person 4","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"dm4","thread":""},"message":"asked8","private":true,"clock":"Tue 2026-12-29 23:06 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"do recall {\"query\": \"keep\"}"}', 1, 1),
	('chat:dm4', 17, 'zveyxc', 'Prompted', '{"task":"zveyxc","at":1798585577.8406332,"charge":4,"model":"scripted","size":4466,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":[]}', '{}', 1, 1),
	('chat:dm4', 18, 'zveyxc', 'Replied', '{"task":"zveyxc","at":1798585577.844556,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"calls":[{"name":"recall","args":{"query":"keep"},"id":"zveyxc-1"}]}', 1, 1),
	('chat:dm4', 19, 'zveyxc', 'Started', '{"task":"zveyxc","at":1798585577.8485682,"call":"zveyxc-1","tool":"recall","basis":"it only reads","risk":"read","repeatable":true,"background":false}', '{"args":{"query":"keep"}}', 1, 1),
	('chat:dm4', 20, 'zveyxc', 'Finished', '{"task":"zveyxc","at":1798585577.8632212,"call":"zveyxc-1","tool":"recall","status":"done","outside":["attachment notes.txt"],"reveals":[],"public":false}', '{"text":"Earlier conversation:\n2026-12-29 Person 4: keep this\n  You: Heard: [Attached: \"notes.txt\"] [saved as attachments/notes.txt] [line 1] The door code is 4711. [line 2] The door code is 4711. [line 3] The door code is 4711. [line 4] The door code is 4711. [line 5] The door code is 4711. [line 6] The door code is 4711. [line 7] The door code is 4711. [line 8] The…","state":{}}', 1, 1),
	('chat:dm4', 21, 'zveyxc', 'Prompted', '{"task":"zveyxc","at":1798585577.8687155,"charge":5,"model":"scripted","size":4950,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":["attachment notes.txt"]}', '{}', 1, 1),
	('chat:dm4', 5, 'zhfmf3', 'Replied', '{"task":"zhfmf3","at":1798585577.7504697,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: [Attached: \"notes.txt\"]\n[saved as attachments/notes.txt]\n[line 1] The door code is 4711.\n[line 2] The door code is 4711.\n[line 3] The door code is 4711.\n[line 4] The door code is 4711.\n[line 5] The door code is 4711.\n[line 6] The door code is 4711.\n[line 7] The door code is 4711.\n[line 8] The door code is 4711.\n[line 9] The door code is 4711.\n[line 10] The door code is 4711.\n[line 11] The door code is 4711.\n[line 12] The door code is 4711.\n[line 13] The door code is 4711.\n[line 14] The door code is 4711.\n[line 15] The door code is 4711.\n[line 16] The door code is 4711.\n[line 17] The door code is 4711.\n[line 18] The door code is 4711.\n[line 19] The door code is 4711.\n[line 20] The door code is 4711.\n[line 21] The door code is 4711.\n[line 22] The door code is 4711.\n[line 23] The door code is 4711.\n[line 24] The door code is 4711.\n[line 25] The door code is 4711.\n[line 26] The door code is 4711.\n[line 27] The door code is 4711.\n[line 28] The door code is 4711.\n[line 29] The door code is 4711.\n[line 30] The door code is 4711."}', 1, 1),
	('chat:dm4', 6, 'zhfmf3', 'Ended', '{"task":"zhfmf3","at":1798585577.756681,"outcome":"done","by":""}', '{"text":"Heard: [Attached: \"notes.txt\"]\n[saved as attachments/notes.txt]\n[line 1] The door code is 4711.\n[line 2] The door code is 4711.\n[line 3] The door code is 4711.\n[line 4] The door code is 4711.\n[line 5] The door code is 4711.\n[line 6] The door code is 4711.\n[line 7] The door code is 4711.\n[line 8] The door code is 4711.\n[line 9] The door code is 4711.\n[line 10] The door code is 4711.\n[line 11] The door code is 4711.\n[line 12] The door code is 4711.\n[line 13] The door code is 4711.\n[line 14] The door code is 4711.\n[line 15] The door code is 4711.\n[line 16] The door code is 4711.\n[line 17] The door code is 4711.\n[line 18] The door code is 4711.\n[line 19] The door code is 4711.\n[line 20] The door code is 4711.\n[line 21] The door code is 4711.\n[line 22] The door code is 4711.\n[line 23] The door code is 4711.\n[line 24] The door code is 4711.\n[line 25] The door code is 4711.\n[line 26] The door code is 4711.\n[line 27] The door code is 4711.\n[line 28] The door code is 4711.\n[line 29] The door code is 4711.\n[line 30] The door code is 4711."}', 1, 1),
	('chat:dm4', 22, 'zveyxc', 'Replied', '{"task":"zveyxc","at":1798585577.872652,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Result: Earlier conversation:\n2026-12-29 Person 4: keep this\n  You: Heard: [Attached: \"notes.txt\"] [saved as attachments/notes.txt] [line 1] The door code is 4711. [line 2] The door code is 4711. [line 3] The door code is 4711. [line 4] The door code is 4711. [line 5] The door code is 4711. [line 6] The door code is 4711. [line 7] The door code is 4711. [line 8] The…"}', 1, 1),
	('chat:dm4', 7, '', 'Shelved', '{"task":"","at":1798585577.7722023,"afresh":true,"outside":[]}', '{}', 1, 1),
	('chat:dm4', 24, '', 'Shelved', '{"task":"","at":1798585577.904119,"afresh":true,"outside":[]}', '{}', 0, 1),
	('chat:dm4', 25, 'ezskkq', 'Asked', '{"task":"ezskkq","at":1798585577.908173,"person":{"id":"chat:4","name":"Person 4","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"dm4","thread":""},"message":"asked13","private":true,"clock":"Wed 2026-12-30 00:06 CET","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"do schedule {\"text\": \"Renew the lease\", \"when\": \"2100-01-04 09:00\"}"}', 0, 1),
	('chat:dm4', 26, 'ezskkq', 'Noted', '{"task":"ezskkq","at":1798585577.9167883,"about":"recalled","speaker":"","outside":[]}', '{"text":"[From memory]\n- I take tea (fact phmrs8, Person 4, 2026-12-29)"}', 0, 1),
	('chat:dm4', 27, 'ezskkq', 'Prompted', '{"task":"ezskkq","at":1798585577.9195187,"charge":6,"model":"scripted","size":4305,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":[]}', '{}', 0, 1),
	('chat:dm4', 28, 'ezskkq', 'Replied', '{"task":"ezskkq","at":1798585577.9224114,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"calls":[{"name":"schedule","args":{"text":"Renew the lease","when":"2100-01-04 09:00"},"id":"ezskkq-1"}]}', 0, 1),
	('chat:dm4', 29, 'ezskkq', 'Started', '{"task":"ezskkq","at":1798585577.9247367,"call":"ezskkq-1","tool":"schedule","basis":"it is the requester''s own","risk":"write","repeatable":true,"background":false}', '{"args":{"text":"Renew the lease","when":"2100-01-04 09:00","job":false}}', 0, 1),
	('chat:dm4', 30, 'ezskkq', 'Finished', '{"task":"ezskkq","at":1798585577.929803,"call":"ezskkq-1","tool":"schedule","status":"done","outside":[],"reveals":[],"public":false}', '{"text":"Scheduled as ezskkq-1. Next run: Mon 2100-01-04 09:00 Europe/Berlin.","state":{}}', 0, 1),
	('chat:dm4', 31, 'ezskkq', 'Prompted', '{"task":"ezskkq","at":1798585577.9354234,"charge":7,"model":"scripted","size":4534,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":[]}', '{}', 0, 1),
	('chat:dm4', 32, 'ezskkq', 'Replied', '{"task":"ezskkq","at":1798585577.9380152,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Result: Scheduled as ezskkq-1. Next run: Mon 2100-01-04 09:00 Europe/Berlin."}', 0, 1),
	('chat:dm4', 33, 'ezskkq', 'Ended', '{"task":"ezskkq","at":1798585577.9404109,"outcome":"done","by":""}', '{"text":"Result: Scheduled as ezskkq-1. Next run: Mon 2100-01-04 09:00 Europe/Berlin."}', 0, 1),
	('chat:~f4gfre', 1, 'f4gfre', 'Asked', '{"task":"f4gfre","at":1798585578.4224422,"person":{"id":"chat:5","name":"Person 5","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group6","thread":""},"message":"asked22","private":false,"clock":"Tue 2026-12-29 23:06 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":["ndfej4"],"role":"worker","only":["ask","browser_click","browser_open","browser_read","browser_screenshot","browser_type","delegate","delete_file","edit_file","find_tools","forget","list_files","list_schedules","pay","python","read_file","read_result","recall","remember","schedule","search_files","send_file","ship","unschedule","wait","web_fetch","write_file"]}', '{"text":"part one"}', 0, 1),
	('chat:group6', 2, 'e3uxgt', 'Prompted', '{"task":"e3uxgt","at":1798585577.9849863,"charge":8,"model":"scripted","size":4168,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":[]}', '{}', 1, 1),
	('chat:~f4gfre', 2, 'f4gfre', 'Prompted', '{"task":"f4gfre","at":1798585578.4324927,"charge":11,"model":"scripted","size":4170,"prefix":"951fbcdceb20","only":["ask","browser_click","browser_open","browser_read","browser_screenshot","browser_type","delegate","delete_file","edit_file","find_tools","forget","list_files","list_schedules","pay","python","read_file","read_result","recall","remember","schedule","search_files","send_file","ship","unschedule","wait","web_fetch","write_file"],"others_seconds":0.006959676742553711,"outside":[]}', '{}', 0, 1),
	('chat:~f4gfre', 3, 'f4gfre', 'Replied', '{"task":"f4gfre","at":1798585578.4373202,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: Person 5: part one"}', 0, 1),
	('chat:~f4gfre', 4, 'f4gfre', 'Ended', '{"task":"f4gfre","at":1798585578.4400446,"outcome":"done","by":""}', '{"text":"Heard: Person 5: part one"}', 0, 1),
	('chat:group6', 25, 'uscef5', 'Asked', '{"task":"uscef5","at":1798585578.5282347,"person":{"id":"chat:5","name":"Person 5","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group6","thread":""},"message":"asked31","private":false,"clock":"Tue 2026-12-29 23:06 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"five"}', 0, 1),
	('chat:group6', 26, 'uscef5', 'Prompted', '{"task":"uscef5","at":1798585578.5385146,"charge":15,"model":"scripted","size":4889,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":[]}', '{}', 0, 1),
	('chat:group6', 27, 'uscef5', 'Replied', '{"task":"uscef5","at":1798585578.542022,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: Person 5: five"}', 0, 1),
	('chat:group6', 28, 'uscef5', 'Ended', '{"task":"uscef5","at":1798585578.5451345,"outcome":"done","by":""}', '{"text":"Heard: Person 5: five"}', 0, 1),
	('chat:group6', 29, 'wmk7dd', 'Asked', '{"task":"wmk7dd","at":1798585578.5565298,"person":{"id":"chat:5","name":"Person 5","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group6","thread":""},"message":"asked34","private":false,"clock":"Tue 2026-12-29 23:06 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"six"}', 0, 1),
	('chat:group6', 30, 'wmk7dd', 'Prompted', '{"task":"wmk7dd","at":1798585578.5801897,"charge":17,"model":"scripted","size":4998,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":[]}', '{}', 0, 1),
	('chat:group6', 1, 'e3uxgt', 'Asked', '{"task":"e3uxgt","at":1798585577.973845,"person":{"id":"chat:5","name":"Person 5","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group6","thread":""},"message":"asked19","private":false,"clock":"Tue 2026-12-29 23:06 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"hiccup"}', 1, 1),
	('chat:group6', 3, 'e3uxgt', 'ModelFailed', '{"task":"e3uxgt","at":1798585577.9900572,"kind":"busy","model":"scripted","retry_at":1798585578.3759885}', '{"reason":"Try again."}', 1, 1),
	('chat:group6', 4, 'e3uxgt', 'Prompted', '{"task":"e3uxgt","at":1798585578.3853347,"charge":9,"model":"scripted","size":4168,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":[]}', '{}', 1, 1),
	('chat:group6', 5, 'e3uxgt', 'Replied', '{"task":"e3uxgt","at":1798585578.388637,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: Person 5: hiccup"}', 1, 1),
	('chat:group6', 6, 'e3uxgt', 'Ended', '{"task":"e3uxgt","at":1798585578.3913665,"outcome":"done","by":""}', '{"text":"Heard: Person 5: hiccup"}', 1, 1),
	('chat:group6', 7, 'ndfej4', 'Asked', '{"task":"ndfej4","at":1798585578.4050844,"person":{"id":"chat:5","name":"Person 5","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group6","thread":""},"message":"asked22","private":false,"clock":"Tue 2026-12-29 23:06 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"do delegate {\"tasks\": [\"part one\"]}"}', 1, 1),
	('chat:group6', 8, 'ndfej4', 'Prompted', '{"task":"ndfej4","at":1798585578.4139895,"charge":10,"model":"scripted","size":4311,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":[]}', '{}', 1, 1),
	('chat:group6', 9, 'ndfej4', 'Replied', '{"task":"ndfej4","at":1798585578.416865,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"calls":[{"name":"delegate","args":{"tasks":["part one"]},"id":"ndfej4-1"}]}', 1, 1),
	('chat:group6', 10, 'ndfej4', 'Started', '{"task":"ndfej4","at":1798585578.419212,"call":"ndfej4-1","tool":"delegate","basis":"it only reads","risk":"read","repeatable":true,"background":false}', '{"args":{"tasks":["part one"],"tools":null}}', 1, 1),
	('chat:group6', 11, 'ndfej4', 'Delegated', '{"task":"ndfej4","at":1798585578.4232962,"call":"ndfej4-1","children":["f4gfre"]}', '{}', 1, 1),
	('chat:group6', 12, 'ndfej4', 'Reported', '{"task":"ndfej4","at":1798585578.4424503,"child":"f4gfre","role":"worker","outcome":"done","outside":[]}', '{"text":"Heard: Person 5: part one\n[Receipt: no tool ran]"}', 1, 1),
	('chat:group6', 13, 'ndfej4', 'Finished', '{"task":"ndfej4","at":1798585578.4479043,"call":"ndfej4-1","tool":"delegate","status":"done","outside":[],"reveals":[],"public":false}', '{"text":"## Task 1 (done)\nHeard: Person 5: part one\n[Receipt: no tool ran]"}', 1, 1),
	('chat:group6', 14, 'ndfej4', 'Prompted', '{"task":"ndfej4","at":1798585578.4533484,"charge":12,"model":"scripted","size":4505,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0048274993896484375,"outside":[]}', '{}', 1, 1),
	('chat:group6', 15, 'ndfej4', 'Replied', '{"task":"ndfej4","at":1798585578.457957,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Result: ## Task 1 (done)\nHeard: Person 5: part one\n[Receipt: no tool ran]"}', 1, 1),
	('chat:group6', 16, 'ndfej4', 'Ended', '{"task":"ndfej4","at":1798585578.4610221,"outcome":"done","by":""}', '{"text":"Result: ## Task 1 (done)\nHeard: Person 5: part one\n[Receipt: no tool ran]"}', 1, 1),
	('chat:group6', 17, 'x6mnyy', 'Asked', '{"task":"x6mnyy","at":1798585578.4685788,"person":{"id":"chat:5","name":"Person 5","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group6","thread":""},"message":"asked25","private":false,"clock":"Tue 2026-12-29 23:06 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"three"}', 1, 1),
	('chat:group6', 18, 'x6mnyy', 'Prompted', '{"task":"x6mnyy","at":1798585578.4806912,"charge":13,"model":"scripted","size":4668,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":[]}', '{}', 1, 1),
	('chat:group6', 19, 'x6mnyy', 'Replied', '{"task":"x6mnyy","at":1798585578.4845438,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: Person 5: three"}', 1, 1),
	('chat:group6', 20, 'x6mnyy', 'Ended', '{"task":"x6mnyy","at":1798585578.4874666,"outcome":"done","by":""}', '{"text":"Heard: Person 5: three"}', 1, 1),
	('chat:group6', 21, 'yjs2c5', 'Asked', '{"task":"yjs2c5","at":1798585578.5007348,"person":{"id":"chat:5","name":"Person 5","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group6","thread":""},"message":"asked28","private":false,"clock":"Tue 2026-12-29 23:06 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"four"}', 1, 1),
	('chat:group6', 22, 'yjs2c5', 'Prompted', '{"task":"yjs2c5","at":1798585578.5114732,"charge":14,"model":"scripted","size":4779,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":[]}', '{}', 1, 1),
	('chat:group6', 23, 'yjs2c5', 'Replied', '{"task":"yjs2c5","at":1798585578.515409,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: Person 5: four"}', 1, 1),
	('chat:group6', 24, 'yjs2c5', 'Ended', '{"task":"yjs2c5","at":1798585578.5183284,"outcome":"done","by":""}', '{"text":"Heard: Person 5: four"}', 1, 1),
	('chat:group6', 31, '', 'Shelved', '{"task":"","at":1798585578.5846827,"afresh":false,"outside":[]}', '{"summary":"They counted to six."}', 0, 1),
	('chat:group6', 32, 'wmk7dd', 'Replied', '{"task":"wmk7dd","at":1798585578.5902276,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: Person 5: six"}', 0, 1),
	('chat:group6', 33, 'wmk7dd', 'Ended', '{"task":"wmk7dd","at":1798585578.594281,"outcome":"done","by":""}', '{"text":"Heard: Person 5: six"}', 0, 1),
	('chat:~chat:8', 1, 'knock-7d1be8d361ec', 'Asked', '{"task":"knock-7d1be8d361ec","at":1798585578.6099277,"person":{"id":"chat:8","name":"Person 8","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"dm8","thread":""},"message":"","private":true,"clock":"","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"knock","only":null}', '{}', 0, 1),
	('chat:~chat:8', 2, 'knock-7d1be8d361ec', 'Opened', '{"task":"knock-7d1be8d361ec","at":1798585578.6125357,"card":"fcdzqa","kind":"admission","call":"","tool":"","why":["Anyone can choose any name. Once admitted, they can use my tools and spend from the budget."],"terms":{"approvers":["owners"],"quorum":1,"not_requester":false,"personal":false},"grants":[],"expires":1801177578.611075,"unwound":false,"copies":[{"platform":"chat","chat":"@1","thread":""},{"platform":"chat","chat":"@2","thread":""},{"platform":"chat","chat":"@3","thread":""},{"platform":"other","chat":"@1","thread":""},{"platform":"other","chat":"@2","thread":""},{"platform":"other","chat":"@3","thread":""}]}', '{"text":"Person 8"}', 0, 1),
	('chat:~chat:8', 3, 'knock-7d1be8d361ec', 'Decided', '{"task":"knock-7d1be8d361ec","at":1798585578.65108,"card":"fcdzqa","choice":"block","by":[{"id":"chat:1","name":"Person 1","guest":false,"bot":false,"timezone":""}],"grant":""}', '{}', 0, 1),
	('chat:~chat:8', 4, 'knock-7d1be8d361ec', 'Ended', '{"task":"knock-7d1be8d361ec","at":1798585578.6581924,"outcome":"done","by":""}', '{}', 0, 1),
	('chat:group9', 2, 'fp4uj2', 'Prompted', '{"task":"fp4uj2","at":1798585579.3370836,"charge":24,"model":"scripted","size":4169,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":[]}', '{}', 0, 1),
	('chat:~chat:9', 1, 'knock-7d3469a8472c', 'Asked', '{"task":"knock-7d3469a8472c","at":1798585578.681421,"person":{"id":"chat:9","name":"Person 9","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"dm9","thread":""},"message":"","private":true,"clock":"","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"knock","only":null}', '{}', 0, 1),
	('chat:~chat:9', 2, 'knock-7d3469a8472c', 'Opened', '{"task":"knock-7d3469a8472c","at":1798585578.6826856,"card":"fj7ec2","kind":"admission","call":"","tool":"","why":["Anyone can choose any name. Once admitted, they can use my tools and spend from the budget."],"terms":{"approvers":["owners"],"quorum":1,"not_requester":false,"personal":false},"grants":[],"expires":1801177578.6826704,"unwound":false,"copies":[{"platform":"chat","chat":"@1","thread":""},{"platform":"chat","chat":"@2","thread":""},{"platform":"chat","chat":"@3","thread":""},{"platform":"other","chat":"@1","thread":""},{"platform":"other","chat":"@2","thread":""},{"platform":"other","chat":"@3","thread":""}]}', '{"text":"Person 9"}', 0, 1),
	('chat:~chat:9', 3, 'knock-7d3469a8472c', 'Decided', '{"task":"knock-7d3469a8472c","at":1798585578.7209318,"card":"fj7ec2","choice":"admit","by":[{"id":"chat:1","name":"Person 1","guest":false,"bot":false,"timezone":""}],"grant":""}', '{}', 0, 1),
	('chat:~chat:9', 4, 'knock-7d3469a8472c', 'Ended', '{"task":"knock-7d3469a8472c","at":1798585578.7296984,"outcome":"done","by":""}', '{}', 0, 1),
	('chat:dm6', 1, 'fzwzbt', 'Asked', '{"task":"fzwzbt","at":1798585578.7963915,"person":{"id":"chat:6","name":"Person 6","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"dm6","thread":""},"message":"51","private":true,"clock":"Tue 2026-12-29 23:06 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"into the void"}', 0, 1),
	('chat:dm6', 2, 'fzwzbt', 'Prompted', '{"task":"fzwzbt","at":1798585578.8173113,"charge":18,"model":"scripted","size":4165,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":[]}', '{}', 0, 1),
	('chat:dm6', 3, 'fzwzbt', 'Replied', '{"task":"fzwzbt","at":1798585578.8242116,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: into the void"}', 0, 1),
	('chat:dm6', 4, 'fzwzbt', 'Ended', '{"task":"fzwzbt","at":1798585578.8292263,"outcome":"done","by":""}', '{"text":"Heard: into the void"}', 0, 1),
	('web:chat:4/5b8b3c6b357e9bd8', 1, 'r35ecn', 'Asked', '{"task":"r35ecn","at":1798585578.8556259,"person":{"id":"chat:4","name":"","guest":false,"bot":false,"timezone":""},"place":{"platform":"web","chat":"chat:4","thread":"5b8b3c6b357e9bd8"},"message":"5b8b3c6b357e9bd8","private":true,"clock":"Wed 2026-12-30 00:06 CET","unattended":false,"alone":true,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"from a program"}', 0, 1),
	('web:chat:4/5b8b3c6b357e9bd8', 2, 'r35ecn', 'Noted', '{"task":"r35ecn","at":1798585578.874191,"about":"recalled","speaker":"","outside":[]}', '{"text":"[From memory]\n- I take tea (fact phmrs8, Person 4, 2026-12-29)"}', 0, 1),
	('web:chat:4/5b8b3c6b357e9bd8', 3, 'r35ecn', 'Prompted', '{"task":"r35ecn","at":1798585578.8786166,"charge":19,"model":"scripted","size":4252,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":[]}', '{}', 0, 1),
	('web:chat:4/5b8b3c6b357e9bd8', 4, 'r35ecn', 'Replied', '{"task":"r35ecn","at":1798585578.886631,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: from a program"}', 0, 1),
	('web:chat:4/5b8b3c6b357e9bd8', 5, 'r35ecn', 'Ended', '{"task":"r35ecn","at":1798585578.8985863,"outcome":"done","by":""}', '{"text":"Heard: from a program"}', 0, 1),
	('chat:group5', 1, 'p8rr4t', 'Asked', '{"task":"p8rr4t","at":1798585578.9281554,"person":{"id":"chat:6","name":"Person 6","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group5","thread":""},"message":"53","private":false,"clock":"Tue 2026-12-29 23:06 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"after the cap"}', 1, 1),
	('chat:group5', 2, 'p8rr4t', 'Held', '{"task":"p8rr4t","at":1798585578.9460738,"cap":"person_daily_usd","limit":0.0,"day":"2026-12-29"}', '{}', 1, 1),
	('chat:group5', 3, 'p8rr4t', 'Resumed', '{"task":"p8rr4t","at":1798585578.977497}', '{}', 1, 1),
	('chat:group5', 7, '', 'Shelved', '{"task":"","at":1798585579.0189557,"afresh":false,"outside":[]}', '{}', 1, 1),
	('chat:group5', 5, 'p8rr4t', 'Replied', '{"task":"p8rr4t","at":1798585578.9878883,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: Person 6: after the cap"}', 1, 1),
	('chat:group5', 6, 'p8rr4t', 'Ended', '{"task":"p8rr4t","at":1798585578.991725,"outcome":"done","by":""}', '{"text":"Heard: Person 6: after the cap"}', 1, 1),
	('chat:group5', 8, '', 'Shelved', '{"task":"","at":1798585579.0271716,"afresh":false,"outside":[]}', '{}', 0, 1),
	('chat:group7', 1, 'r9judf', 'Asked', '{"task":"r9judf","at":1798585579.0364788,"person":{"id":"chat:4","name":"Person 4","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group7","thread":""},"message":"asked61","private":false,"clock":"Wed 2026-12-30 00:06 CET","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"hello"}', 0, 1),
	('chat:group7', 2, 'r9judf', 'Prompted', '{"task":"r9judf","at":1798585579.0527658,"charge":21,"model":"scripted","size":4167,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":[]}', '{}', 0, 1),
	('chat:group7', 3, 'r9judf', 'Replied', '{"task":"r9judf","at":1798585579.0568936,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"text":"Heard: Person 4: hello"}', 0, 1),
	('chat:group7', 4, 'r9judf', 'Ended', '{"task":"r9judf","at":1798585579.0604088,"outcome":"done","by":""}', '{"text":"Heard: Person 4: hello"}', 0, 1),
	('chat:group7', 5, 'fcaaq5', 'Asked', '{"task":"fcaaq5","at":1798585579.0734818,"person":{"id":"chat:4","name":"Person 4","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group7","thread":""},"message":"67","private":false,"clock":"Wed 2026-12-30 00:06 CET","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"do pay {\"who\": \"the baker\"}"}', 0, 1),
	('chat:group7', 6, 'fcaaq5', 'Noted', '{"task":"fcaaq5","at":1798585579.075985,"about":"overheard","speaker":"chat:5","outside":[]}', '{"text":"[Overheard] Person 5: \"what a day\""}', 0, 1),
	('chat:group7', 7, 'fcaaq5', 'Prompted', '{"task":"fcaaq5","at":1798585579.090262,"charge":22,"model":"scripted","size":4359,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":[]}', '{}', 0, 1),
	('chat:group7', 8, 'fcaaq5', 'Replied', '{"task":"fcaaq5","at":1798585579.09615,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"calls":[{"name":"pay","args":{"who":"the baker"},"id":"fcaaq5-1"}]}', 0, 1),
	('chat:group7', 9, 'fcaaq5', 'Opened', '{"task":"fcaaq5","at":1798585579.101613,"card":"kwacpg","kind":"call","call":"fcaaq5-1","tool":"pay","why":["rule 1 asks for approval."],"terms":{"approvers":["owners"],"quorum":2,"not_requester":false,"personal":false},"grants":[],"expires":4798585579.101591,"unwound":false,"copies":[{"platform":"chat","chat":"group7","thread":""},{"platform":"other","chat":"@1","thread":""},{"platform":"other","chat":"@2","thread":""},{"platform":"other","chat":"@3","thread":""}]}', '{"args":{"who":"the baker"}}', 0, 1),
	('chat:group7', 10, 'fcaaq5', 'Voted', '{"task":"fcaaq5","at":1798585579.1236327,"card":"kwacpg","by":{"id":"chat:1","name":"Person 1","guest":false,"bot":false,"timezone":""}}', '{}', 0, 1),
	('chat:group8', 1, 'ew3c5m', 'Asked', '{"task":"ew3c5m","at":1798585579.1390004,"person":{"id":"chat:5","name":"Person 5","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group8","thread":""},"message":"71","private":false,"clock":"Tue 2026-12-29 23:06 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"do ship {\"item\": \"lamp\"}; ask {\"question\": \"More?\"}"}', 0, 1),
	('chat:group8', 2, 'ew3c5m', 'Prompted', '{"task":"ew3c5m","at":1798585579.1510885,"charge":23,"model":"scripted","size":4213,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":[]}', '{}', 0, 1),
	('chat:group8', 3, 'ew3c5m', 'Replied', '{"task":"ew3c5m","at":1798585579.155495,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"calls":[{"name":"ship","args":{"item":"lamp"},"id":"ew3c5m-1"},{"name":"ask","args":{"question":"More?"},"id":"ew3c5m-2"}]}', 0, 1),
	('chat:group8', 4, 'ew3c5m', 'Opened', '{"task":"ew3c5m","at":1798585579.1609094,"card":"vnfsdt","kind":"call","call":"ew3c5m-1","tool":"ship","why":["it changes something."],"terms":{"approvers":["owners"],"quorum":1,"not_requester":false,"personal":false},"grants":["task","hour"],"expires":4798585579.160893,"unwound":false,"copies":[{"platform":"chat","chat":"group8","thread":""},{"platform":"other","chat":"@1","thread":""},{"platform":"other","chat":"@2","thread":""},{"platform":"other","chat":"@3","thread":""}]}', '{"args":{"item":"lamp"}}', 0, 1),
	('chat:group8', 5, 'ew3c5m', 'Voted', '{"task":"ew3c5m","at":1798585579.1863515,"card":"vnfsdt","by":{"id":"chat:1","name":"Person 1","guest":false,"bot":false,"timezone":""}}', '{}', 0, 1),
	('chat:group8', 6, 'ew3c5m', 'Decided', '{"task":"ew3c5m","at":1798585579.1877367,"card":"vnfsdt","choice":"approve","by":[{"id":"chat:1","name":"Person 1","guest":false,"bot":false,"timezone":""}],"grant":"task"}', '{}', 0, 1),
	('chat:group8', 7, 'ew3c5m', 'Started', '{"task":"ew3c5m","at":1798585579.2788007,"call":"ew3c5m-1","tool":"ship","basis":"card vnfsdt","risk":"write","repeatable":false,"background":false}', '{"args":{"item":"lamp"}}', 0, 1),
	('chat:group7', 11, 'fcaaq5', 'Nudged', '{"task":"fcaaq5","at":1798585579.2817323,"card":"kwacpg","escalated":false,"copies":[]}', '{}', 0, 1),
	('chat:group8', 8, 'ew3c5m', 'Finished', '{"task":"ew3c5m","at":1798585579.2878423,"call":"ew3c5m-1","tool":"ship","status":"done","outside":[],"reveals":[],"public":false}', '{"text":"shipped lamp","state":{}}', 0, 1),
	('chat:group8', 9, 'ew3c5m', 'Started', '{"task":"ew3c5m","at":1798585579.2923174,"call":"ew3c5m-2","tool":"ask","basis":"it only reads","risk":"read","repeatable":true,"background":false}', '{"args":{"question":"More?","choices":[],"to":"requester"}}', 0, 1),
	('chat:group8', 10, 'ew3c5m', 'Opened', '{"task":"ew3c5m","at":1798585579.3006492,"card":"q6yvhw","kind":"question","call":"ew3c5m-2","tool":"ask","why":[],"terms":{"approvers":["chat:5"],"quorum":1,"not_requester":false,"personal":true},"grants":[],"expires":4798585579.30063,"unwound":false,"copies":[{"platform":"chat","chat":"group8","thread":""}]}', '{"text":"More?"}', 0, 1),
	('chat:group9', 1, 'fp4uj2', 'Asked', '{"task":"fp4uj2","at":1798585579.324644,"person":{"id":"chat:6","name":"Person 6","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group9","thread":""},"message":"76","private":false,"clock":"Tue 2026-12-29 23:06 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"do wait"}', 0, 1),
	('chat:group9', 3, 'fp4uj2', 'Replied', '{"task":"fp4uj2","at":1798585579.3419738,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"calls":[{"name":"wait","id":"fp4uj2-1"}]}', 0, 1),
	('chat:group9', 4, 'fp4uj2', 'Started', '{"task":"fp4uj2","at":1798585579.3462503,"call":"fp4uj2-1","tool":"wait","basis":"it only reads","risk":"read","repeatable":true,"background":false}', '{}', 0, 1),
	('chat:group9', 5, 'wj8bhz', 'Asked', '{"task":"wj8bhz","at":1798585579.3515575,"person":{"id":"chat:6","name":"Person 6","guest":false,"bot":false,"timezone":""},"place":{"platform":"chat","chat":"group9","thread":""},"message":"77","private":false,"clock":"Tue 2026-12-29 23:06 UTC","unattended":false,"alone":false,"outside":[],"footnote":"","lineage":[],"role":"","only":null}', '{"text":"do ship {\"item\": \"anvil\"}"}', 0, 1),
	('chat:group9', 6, 'fp4uj2', 'Finished', '{"task":"fp4uj2","at":1798585579.3547041,"call":"fp4uj2-1","tool":"wait","status":"done","outside":[],"reveals":[],"public":false}', '{"text":"Done.","state":{}}', 0, 1),
	('chat:group9', 7, 'wj8bhz', 'Joined', '{"task":"wj8bhz","at":1798585579.35859,"into":"fp4uj2"}', '{}', 0, 1),
	('chat:group9', 8, 'fp4uj2', 'Prompted', '{"task":"fp4uj2","at":1798585579.3638601,"charge":25,"model":"scripted","size":4364,"prefix":"951fbcdceb20","only":null,"others_seconds":0.0,"outside":[]}', '{}', 0, 1),
	('chat:group9', 9, 'fp4uj2', 'Replied', '{"task":"fp4uj2","at":1798585579.3690588,"usage":{"input":100,"output":10,"cached":0,"cache_write":0,"searches":0,"containers":0},"usd":0.00045,"cut_off":false,"paused":false,"outside":[]}', '{"calls":[{"name":"ship","args":{"item":"anvil"},"id":"fp4uj2-2"}]}', 0, 1),
	('chat:group9', 10, 'fp4uj2', 'Opened', '{"task":"fp4uj2","at":1798585579.3747308,"card":"xdtasa","kind":"call","call":"fp4uj2-2","tool":"ship","why":["it changes something."],"terms":{"approvers":["owners"],"quorum":1,"not_requester":false,"personal":false},"grants":["task","hour"],"expires":4798585579.374712,"unwound":false,"copies":[{"platform":"chat","chat":"group9","thread":""},{"platform":"other","chat":"@1","thread":""},{"platform":"other","chat":"@2","thread":""},{"platform":"other","chat":"@3","thread":""}]}', '{"args":{"item":"anvil"}}', 0, 1),
	('chat:group9', 11, 'fp4uj2', 'Voted', '{"task":"fp4uj2","at":1798585579.410742,"card":"xdtasa","by":{"id":"chat:1","name":"Person 1","guest":false,"bot":false,"timezone":""}}', '{}', 0, 1),
	('chat:group9', 12, 'fp4uj2', 'Decided', '{"task":"fp4uj2","at":1798585579.412232,"card":"xdtasa","choice":"approve","by":[{"id":"chat:1","name":"Person 1","guest":false,"bot":false,"timezone":""}],"grant":""}', '{}', 0, 1),
	('chat:group9', 13, 'fp4uj2', 'Started', '{"task":"fp4uj2","at":1798585579.4363635,"call":"fp4uj2-2","tool":"ship","basis":"card xdtasa","risk":"write","repeatable":false,"background":false}', '{"args":{"item":"anvil"}}', 0, 1),
	('chat:group8', 11, 'ew3c5m', 'Nudged', '{"task":"ew3c5m","at":1798585579.4396682,"card":"q6yvhw","escalated":false,"copies":[]}', '{}', 0, 1),
	('chat:group9', 14, 'fp4uj2', 'Crashed', '{"task":"fp4uj2","at":1798585579.5660627}', '{}', 0, 2),
	('chat:group9', 15, 'fp4uj2', 'Opened', '{"task":"fp4uj2","at":1798585579.5789506,"card":"wwxjkt","kind":"unknown","call":"fp4uj2-2","tool":"ship","why":["sayso stopped while this ran.","It may or may not have had its effect. Check before you choose."],"terms":{"approvers":["owners"],"quorum":1,"not_requester":false,"personal":false},"grants":[],"expires":4798585579.578935,"unwound":false,"copies":[{"platform":"chat","chat":"group9","thread":""},{"platform":"other","chat":"@1","thread":""},{"platform":"other","chat":"@2","thread":""},{"platform":"other","chat":"@3","thread":""}]}', '{"args":{"item":"anvil"}}', 0, 2),
	('chat:group9', 16, 'fp4uj2', 'Nudged', '{"task":"fp4uj2","at":1798585579.6888912,"card":"wwxjkt","escalated":false,"copies":[]}', '{}', 0, 2);
INSERT INTO public.facts VALUES
	(1, 'phmrs8', 'person chat:4', 'chat:4', 'Person 4', 'I take tea', '[]', 1798585577.7957644, NULL, 'rk5a3g', 'rk5a3g-1', '040969i 040969take 040969tea', NULL, NULL, DEFAULT);
INSERT INTO public.format VALUES
	(2);
INSERT INTO public.grants VALUES
	('m8ff8r', 'ship', 'chat:5', 'chat:group8', 'ew3c5m', NULL, 'chat:1', 0);
INSERT INTO public.link_codes VALUES
	('47931016072a0f4ea253f7a4cb084df0d85b832e7c92b19bab37ab55b02aa7d3', 'chat:5', 1798586177.9703639);
INSERT INTO public.links VALUES
	('chat:4', '23fa08c906c29909'),
	('other:4', '23fa08c906c29909');
INSERT INTO public.notes VALUES
	('met', 'chat:5', ''),
	('met', 'other:5', ''),
	('met', 'terminal:owner', ''),
	('met', 'chat:4', ''),
	('met', 'other:1', ''),
	('met', 'chat:1', ''),
	('met', 'other:2', ''),
	('met', 'chat:3', ''),
	('met', 'other:3', ''),
	('met', 'chat:6', ''),
	('met', 'other:6', ''),
	('met', 'chat:2', ''),
	('met', 'other:4', ''),
	('timezone', 'chat:4', 'Europe/Berlin'),
	('cap', 'daily_usd', '7'),
	('mark', '', '8a05d99f4494baa5');
INSERT INTO public.outbox VALUES
	(40, 'chat:dm6', '', 'last', '280615f79a7c3ab9', '[{"text":"Heard: into the void","task":"fzwzbt","answers":["51"],"outcome":"done"}]', 1798585578.8309827, 1, 0, NULL, 0, 'no such chat');
INSERT INTO public.overheard VALUES
	(2, 'chat:group7', 'chat:5', 'Person 5', 1, 'unread so far', 1798585579.130208);
INSERT INTO public.passages VALUES
	(1, 'zhfmf3', 'person chat:4', '040969keep 040969this 040969heard 040969attached 040969notes 040969txt 040969saved 040969as 040969attachments 040969notes 040969txt 040969line 0409691 040969the 040969door 040969code 040969is 0409694711 040969line 0409692 040969the 040969door 040969code 040969is 0409694711 040969line 0409693 040969the 040969door 040969code 040969is 0409694711 040969line 0409694 040969the 040969door 040969code 040969is 0409694711 040969line 0409695 040969the 040969door 040969code 040969is 0409694711 040969line 0409696 040969the 040969door 040969code 040969is 0409694711 040969line 0409697 040969the 040969door 040969code 040969is 0409694711 040969line 0409698 040969the 040969door 040969code 040969is 0409694711 040969line 0409699 040969the 040969door 040969code 040969is 0409694711 040969line 04096910 040969the 040969door 040969code 040969is 0409694711 040969line 04096911 040969the 040969door 040969code 040969is 0409694711 040969line 04096912 040969the 040969door 040969code 040969is 0409694711 040969line 04096913 040969the 040969door 040969code 040969is 0409694711 040969line 04096914 040969the 040969door 040969code 040969is 0409694711 040969line 04096915 040969the 040969door 040969code 040969is 0409694711 040969line 04096916 040969the 040969door 040969code 040969is 0409694711 040969line 04096917 040969the 040969door 040969code 040969is 0409694711 040969line 04096918 040969the 040969door 040969code 040969is 0409694711 040969line 04096919 040969the 040969door 040969code 040969is 0409694711 040969line 04096920 040969the 040969door 040969code 040969is 0409694711 040969line 04096921 040969the 040969door 040969code 040969is 0409694711 040969line 04096922 040969the 040969door 040969code 040969is 0409694711 040969line 04096923 040969the 040969door 040969code 040969is 0409694711 040969line 04096924 040969the 040969door 040969code 040969is 0409694711 040969line 04096925 040969the 040969door 040969code 040969is 0409694711 040969line 04096926 040969the 040969door 040969code 040969is 0409694711 040969line 04096927 040969the 040969door 040969code 040969is 0409694711 040969line 04096928 040969the 040969door 040969code 040969is 0409694711 040969line 04096929 040969the 040969door 040969code 040969is 0409694711 040969line 04096930 040969the 040969door 040969code 040969is 0409694711', DEFAULT),
	(2, 'rk5a3g', 'person chat:4', '040969do 040969remember 040969fact 040969i 040969take 040969tea 040969result 040969saved 040969as 040969fact 040969phmrs8', DEFAULT);
INSERT INTO public.results VALUES
	('zhfmf3-file2', 'chat:dm4', 'zhfmf3', '["attachment notes.txt"]', '[saved as attachments/notes.txt]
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
	('ezskkq-1', 'chat:4', 'Person 4', 0, 'chat:dm4', 1, 'reminder', 'Renew the lease', '[]', '2100-01-04 09:00', 'Europe/Berlin', 0, 1798585577.9267807, 4102732800, NULL, NULL, NULL, 0);
INSERT INTO public.seen VALUES
	('chat:dm4 asked1', 1798585577.699048),
	('delivered chat:dm4 3', 1798585577.766402),
	('chat:dm4 4', 1798585577.7677836),
	('chat:dm4 asked5', 1798585577.7747936),
	('delivered chat:dm4 7', 1798585577.8277855),
	('chat:dm4 asked8', 1798585577.8280005),
	('delivered chat:dm4 10', 1798585577.8860135),
	('chat:dm4 11', 1798585577.8892531),
	('chat:dm4 12', 1798585577.9019918),
	('chat:dm4 asked13', 1798585577.906901),
	('scheduled ezskkq-1', 1798585577.9265306),
	('delivered chat:dm4 15', 1798585577.9506457),
	('chat:dm4 16', 1798585577.9520833),
	('other:dm4 1', 1798585577.9583066),
	('chat:dm5 17', 1798585577.9692254),
	('delivered chat:dm4 18', 1798585577.9696894),
	('chat:group6 asked19', 1798585577.9726272),
	('delivered chat:group6 21', 1798585578.4025524),
	('chat:group6 asked22', 1798585578.4035332),
	('delivered chat:group6 24', 1798585578.4347444),
	('chat:group6 asked25', 1798585578.4675083),
	('delivered chat:group6 27', 1798585578.4950173),
	('chat:group6 asked28', 1798585578.4996207),
	('delivered chat:group6 30', 1798585578.5256598),
	('chat:group6 asked31', 1798585578.5270333),
	('delivered chat:group6 33', 1798585578.553819),
	('chat:group6 asked34', 1798585578.5550947),
	('delivered chat:group6 36', 1798585578.606499),
	('chat:dm8 37', 1798585578.608049),
	('stranger chat:8', 1798585578.6196418),
	('delivered chat:dm1 38', 1798585578.6404064),
	('delivered chat:dm2 39', 1798585578.641394),
	('delivered chat:dm3 40', 1798585578.6424844),
	('delivered other:dm1 2', 1798585578.6435053),
	('delivered other:dm2 3', 1798585578.644639),
	('delivered other:dm3 4', 1798585578.6456728),
	('delivered chat:dm8 41', 1798585578.6463797),
	('chat:dm9 43', 1798585578.6803224),
	('stranger chat:9', 1798585578.6891599),
	('delivered chat:dm3 44', 1798585578.7131588),
	('delivered other:dm1 5', 1798585578.714236),
	('delivered other:dm2 6', 1798585578.715246),
	('delivered other:dm3 7', 1798585578.716237),
	('delivered chat:dm1 46', 1798585578.7414606),
	('delivered chat:dm2 47', 1798585578.7434945),
	('delivered chat:dm9 48', 1798585578.7440262),
	('delivered chat:dm9 50', 1798585578.7678807),
	('chat:dm1 49', 1798585578.774011),
	('chat:dm6 51', 1798585578.7902963),
	('chat:dm1 52', 1798585578.9169245),
	('delivered web:chat:4 a085300c2086dc8e0', 1798585578.920529),
	('chat:group5 53', 1798585578.927024),
	('stopped 2026-12-29 chat:6 0.0', 1798585578.9412875),
	('held p8rr4t', 1798585578.9437582),
	('delivered chat:dm1 54', 1798585578.96158),
	('delivered chat:dm2 55', 1798585578.9620383),
	('delivered chat:dm3 56', 1798585578.9625127),
	('delivered other:dm1 8', 1798585578.962923),
	('delivered other:dm2 9', 1798585578.9633198),
	('delivered other:dm3 10', 1798585578.963749),
	('delivered chat:group5 57', 1798585578.9642975),
	('chat:dm1 58', 1798585578.9659443),
	('delivered chat:group5 59', 1798585579.0001757),
	('chat:dm1 60', 1798585579.006204),
	('damaged chat:group5 29976426.0', 1798585579.0282962),
	('damage notice 499607.0 0', 1798585579.028793),
	('chat:group7 asked61', 1798585579.0354404),
	('delivered chat:group5 63', 1798585579.0430794),
	('delivered chat:dm1 64', 1798585579.043545),
	('delivered chat:group7 65', 1798585579.0679488),
	('chat:group7 66', 1798585579.0694091),
	('chat:group7 67', 1798585579.072238),
	('delivered chat:group7 68', 1798585579.1176987),
	('delivered other:dm1 11', 1798585579.1185653),
	('delivered other:dm2 12', 1798585579.1192315),
	('delivered other:dm3 13', 1798585579.1198847),
	('chat:group7 70', 1798585579.1299317),
	('chat:group8 71', 1798585579.137273),
	('delivered chat:group8 72', 1798585579.1813009),
	('delivered other:dm1 14', 1798585579.1819637),
	('delivered other:dm2 15', 1798585579.1826482),
	('delivered other:dm3 16', 1798585579.1832354),
	('delivered chat:group7 74', 1798585579.3077567),
	('delivered other:dm1 17', 1798585579.3091192),
	('delivered other:dm2 18', 1798585579.3096588),
	('delivered other:dm3 19', 1798585579.3102767),
	('delivered chat:group8 75', 1798585579.320019),
	('chat:group9 76', 1798585579.3234684),
	('chat:group9 77', 1798585579.3505137),
	('delivered chat:group9 78', 1798585579.3994489),
	('delivered other:dm1 20', 1798585579.4003456),
	('delivered other:dm2 21', 1798585579.4020438),
	('delivered other:dm3 22', 1798585579.4032273),
	('delivered chat:group8 80', 1798585579.5709574),
	('delivered chat:group9 81', 1798585579.603993),
	('delivered other:dm1 23', 1798585579.6056037),
	('delivered other:dm2 24', 1798585579.6116102),
	('delivered other:dm3 25', 1798585579.612562),
	('delivered chat:group9 82', 1798585579.7072752),
	('delivered other:dm1 26', 1798585579.7096364),
	('delivered other:dm2 27', 1798585579.7120385),
	('delivered other:dm3 28', 1798585579.7131512);
INSERT INTO public.set_aside VALUES
	(1, 1798585579.020277, 'step', 'chat:group5', 'p8rr4t', 'its content is garbled', 1798585578.9281554, '{"conversation": "chat:group5", "seq": 4, "task": "p8rr4t", "kind": "Prompted", "facts": "{", "words": "{}", "shelved": 0, "process": 1}');
INSERT INTO public.shown VALUES
	('kwacpg', 'chat:group7', '68', 1798585579.1174822),
	('kwacpg', 'other:@1', '11', 1798585579.1183784),
	('kwacpg', 'other:@2', '12', 1798585579.1190681),
	('kwacpg', 'other:@3', '13', 1798585579.119721),
	('q6yvhw', 'chat:group8', '75', 1798585579.3198233),
	('wwxjkt', 'chat:group9', '81', 1798585579.60372),
	('wwxjkt', 'other:@1', '23', 1798585579.6053767),
	('wwxjkt', 'other:@2', '24', 1798585579.6109667),
	('wwxjkt', 'other:@3', '25', 1798585579.612331);
INSERT INTO public.signals VALUES
	(1, 'timers', '', '2026-12-29 23:06:17.641743+00'),
	(2, 'wake', 'retention:daily', '2026-12-29 23:06:17.673705+00'),
	(3, 'timers', '', '2026-12-29 23:06:17.688029+00'),
	(4, 'event', 'zhfmf3', '2026-12-29 23:06:17.697601+00'),
	(5, 'wake', 'chat:dm4', '2026-12-29 23:06:17.697601+00'),
	(6, 'event', 'zhfmf3', '2026-12-29 23:06:17.715241+00'),
	(7, 'event', 'zhfmf3', '2026-12-29 23:06:17.732775+00'),
	(8, 'event', 'zhfmf3', '2026-12-29 23:06:17.739889+00'),
	(9, 'event', 'zhfmf3', '2026-12-29 23:06:17.750641+00'),
	(10, 'ended', 'zhfmf3', '2026-12-29 23:06:17.750641+00'),
	(11, 'outbox', 'chat:dm4', '2026-12-29 23:06:17.750641+00'),
	(12, 'event', '', '2026-12-29 23:06:17.770442+00'),
	(13, 'event', 'rk5a3g', '2026-12-29 23:06:17.774564+00'),
	(14, 'wake', 'chat:dm4', '2026-12-29 23:06:17.774564+00'),
	(15, 'event', 'rk5a3g', '2026-12-29 23:06:17.782301+00'),
	(16, 'event', 'rk5a3g', '2026-12-29 23:06:17.788847+00'),
	(17, 'event', 'rk5a3g', '2026-12-29 23:06:17.807376+00'),
	(18, 'event', 'rk5a3g', '2026-12-29 23:06:17.815807+00'),
	(19, 'ended', 'rk5a3g', '2026-12-29 23:06:17.815807+00'),
	(20, 'outbox', 'chat:dm4', '2026-12-29 23:06:17.815807+00'),
	(21, 'event', 'zveyxc', '2026-12-29 23:06:17.827147+00'),
	(22, 'wake', 'chat:dm4', '2026-12-29 23:06:17.827147+00'),
	(23, 'event', 'zveyxc', '2026-12-29 23:06:17.837416+00'),
	(24, 'event', 'zveyxc', '2026-12-29 23:06:17.844708+00'),
	(25, 'event', 'zveyxc', '2026-12-29 23:06:17.863418+00'),
	(26, 'event', 'zveyxc', '2026-12-29 23:06:17.872798+00'),
	(27, 'ended', 'zveyxc', '2026-12-29 23:06:17.872798+00'),
	(28, 'outbox', 'chat:dm4', '2026-12-29 23:06:17.872798+00'),
	(29, 'event', '', '2026-12-29 23:06:17.902827+00'),
	(30, 'event', 'ezskkq', '2026-12-29 23:06:17.90667+00'),
	(31, 'wake', 'chat:dm4', '2026-12-29 23:06:17.90667+00'),
	(32, 'event', 'ezskkq', '2026-12-29 23:06:17.915878+00'),
	(33, 'event', 'ezskkq', '2026-12-29 23:06:17.922545+00'),
	(34, 'timers', '', '2026-12-29 23:06:17.926348+00'),
	(35, 'event', 'ezskkq', '2026-12-29 23:06:17.9313+00'),
	(36, 'event', 'ezskkq', '2026-12-29 23:06:17.938177+00'),
	(37, 'ended', 'ezskkq', '2026-12-29 23:06:17.938177+00'),
	(38, 'outbox', 'chat:dm4', '2026-12-29 23:06:17.938177+00'),
	(39, 'admissions', '', '2026-12-29 23:06:17.959829+00'),
	(40, 'outbox', 'chat:@4', '2026-12-29 23:06:17.959829+00'),
	(41, 'event', 'e3uxgt', '2026-12-29 23:06:17.972399+00'),
	(42, 'wake', 'chat:group6', '2026-12-29 23:06:17.972399+00'),
	(43, 'event', 'e3uxgt', '2026-12-29 23:06:17.982225+00'),
	(44, 'event', 'e3uxgt', '2026-12-29 23:06:17.988531+00'),
	(45, 'timers', '', '2026-12-29 23:06:17.988531+00'),
	(46, 'wake', 'chat:group6', '2026-12-29 23:06:18.377807+00'),
	(47, 'event', 'e3uxgt', '2026-12-29 23:06:18.381997+00'),
	(48, 'wake', 'chat:group6', '2026-12-29 23:06:18.388755+00'),
	(49, 'event', 'e3uxgt', '2026-12-29 23:06:18.388755+00'),
	(50, 'ended', 'e3uxgt', '2026-12-29 23:06:18.388755+00'),
	(51, 'outbox', 'chat:group6', '2026-12-29 23:06:18.388755+00'),
	(52, 'event', 'ndfej4', '2026-12-29 23:06:18.403138+00'),
	(53, 'wake', 'chat:group6', '2026-12-29 23:06:18.403138+00'),
	(54, 'event', 'ndfej4', '2026-12-29 23:06:18.411908+00'),
	(55, 'event', 'ndfej4', '2026-12-29 23:06:18.416968+00'),
	(56, 'outbox', 'chat:group6', '2026-12-29 23:06:18.421268+00'),
	(57, 'event', 'f4gfre', '2026-12-29 23:06:18.421268+00'),
	(58, 'wake', 'chat:~f4gfre', '2026-12-29 23:06:18.421268+00'),
	(59, 'event', 'ndfej4', '2026-12-29 23:06:18.421268+00'),
	(60, 'event', 'f4gfre', '2026-12-29 23:06:18.428931+00'),
	(61, 'event', 'f4gfre', '2026-12-29 23:06:18.437433+00'),
	(62, 'ended', 'f4gfre', '2026-12-29 23:06:18.437433+00'),
	(63, 'event', 'ndfej4', '2026-12-29 23:06:18.437433+00'),
	(64, 'wake', 'chat:group6', '2026-12-29 23:06:18.437433+00'),
	(65, 'event', 'ndfej4', '2026-12-29 23:06:18.446905+00'),
	(66, 'event', 'ndfej4', '2026-12-29 23:06:18.458151+00'),
	(67, 'ended', 'ndfej4', '2026-12-29 23:06:18.458151+00'),
	(68, 'outbox', 'chat:group6', '2026-12-29 23:06:18.458151+00'),
	(69, 'event', 'x6mnyy', '2026-12-29 23:06:18.466478+00'),
	(70, 'wake', 'chat:group6', '2026-12-29 23:06:18.466478+00'),
	(71, 'event', 'x6mnyy', '2026-12-29 23:06:18.477945+00'),
	(72, 'event', 'x6mnyy', '2026-12-29 23:06:18.484672+00'),
	(73, 'ended', 'x6mnyy', '2026-12-29 23:06:18.484672+00'),
	(74, 'outbox', 'chat:group6', '2026-12-29 23:06:18.484672+00'),
	(75, 'event', 'yjs2c5', '2026-12-29 23:06:18.499334+00'),
	(76, 'wake', 'chat:group6', '2026-12-29 23:06:18.499334+00'),
	(77, 'event', 'yjs2c5', '2026-12-29 23:06:18.508683+00'),
	(78, 'event', 'yjs2c5', '2026-12-29 23:06:18.515563+00'),
	(79, 'ended', 'yjs2c5', '2026-12-29 23:06:18.515563+00'),
	(80, 'outbox', 'chat:group6', '2026-12-29 23:06:18.515563+00'),
	(81, 'event', 'uscef5', '2026-12-29 23:06:18.526195+00'),
	(82, 'wake', 'chat:group6', '2026-12-29 23:06:18.526195+00'),
	(83, 'event', 'uscef5', '2026-12-29 23:06:18.535772+00'),
	(84, 'event', 'uscef5', '2026-12-29 23:06:18.542267+00'),
	(85, 'ended', 'uscef5', '2026-12-29 23:06:18.542267+00'),
	(86, 'outbox', 'chat:group6', '2026-12-29 23:06:18.542267+00'),
	(87, 'event', 'wmk7dd', '2026-12-29 23:06:18.554473+00'),
	(88, 'wake', 'chat:group6', '2026-12-29 23:06:18.554473+00'),
	(89, 'event', 'wmk7dd', '2026-12-29 23:06:18.575968+00'),
	(90, 'event', '', '2026-12-29 23:06:18.582772+00'),
	(91, 'event', 'wmk7dd', '2026-12-29 23:06:18.590413+00'),
	(92, 'ended', 'wmk7dd', '2026-12-29 23:06:18.590413+00'),
	(93, 'outbox', 'chat:group6', '2026-12-29 23:06:18.590413+00'),
	(94, 'event', 'knock-7d1be8d361ec', '2026-12-29 23:06:18.607561+00'),
	(95, 'timers', '', '2026-12-29 23:06:18.607561+00'),
	(96, 'outbox', 'chat:@1', '2026-12-29 23:06:18.607561+00'),
	(97, 'outbox', 'chat:@2', '2026-12-29 23:06:18.607561+00'),
	(98, 'outbox', 'chat:@3', '2026-12-29 23:06:18.607561+00'),
	(99, 'outbox', 'other:@1', '2026-12-29 23:06:18.607561+00'),
	(100, 'outbox', 'other:@2', '2026-12-29 23:06:18.607561+00'),
	(101, 'outbox', 'other:@3', '2026-12-29 23:06:18.607561+00'),
	(102, 'outbox', 'chat:dm8', '2026-12-29 23:06:18.607561+00'),
	(103, 'wake', 'chat:~chat:8', '2026-12-29 23:06:18.622914+00'),
	(104, 'wake', 'chat:~chat:8', '2026-12-29 23:06:18.639557+00'),
	(105, 'admissions', '', '2026-12-29 23:06:18.639557+00'),
	(106, 'event', 'knock-7d1be8d361ec', '2026-12-29 23:06:18.639557+00'),
	(107, 'outbox', 'chat:@1', '2026-12-29 23:06:18.639557+00'),
	(108, 'outbox', 'chat:@2', '2026-12-29 23:06:18.639557+00'),
	(109, 'outbox', 'chat:@3', '2026-12-29 23:06:18.639557+00'),
	(110, 'outbox', 'other:@1', '2026-12-29 23:06:18.639557+00'),
	(111, 'outbox', 'other:@2', '2026-12-29 23:06:18.639557+00'),
	(112, 'outbox', 'other:@3', '2026-12-29 23:06:18.639557+00'),
	(113, 'ended', 'knock-7d1be8d361ec', '2026-12-29 23:06:18.639557+00'),
	(114, 'event', 'knock-7d3469a8472c', '2026-12-29 23:06:18.675399+00'),
	(115, 'timers', '', '2026-12-29 23:06:18.675399+00'),
	(116, 'outbox', 'chat:@1', '2026-12-29 23:06:18.675399+00'),
	(117, 'outbox', 'chat:@2', '2026-12-29 23:06:18.675399+00'),
	(118, 'outbox', 'chat:@3', '2026-12-29 23:06:18.675399+00'),
	(119, 'outbox', 'other:@1', '2026-12-29 23:06:18.675399+00'),
	(120, 'outbox', 'other:@2', '2026-12-29 23:06:18.675399+00'),
	(121, 'outbox', 'other:@3', '2026-12-29 23:06:18.675399+00'),
	(122, 'outbox', 'chat:dm9', '2026-12-29 23:06:18.675399+00'),
	(123, 'wake', 'chat:~chat:9', '2026-12-29 23:06:18.69614+00'),
	(124, 'wake', 'chat:~chat:9', '2026-12-29 23:06:18.703794+00'),
	(125, 'admissions', '', '2026-12-29 23:06:18.703794+00'),
	(126, 'event', 'knock-7d3469a8472c', '2026-12-29 23:06:18.703794+00'),
	(127, 'outbox', 'chat:@1', '2026-12-29 23:06:18.703794+00'),
	(128, 'outbox', 'chat:@2', '2026-12-29 23:06:18.703794+00'),
	(129, 'outbox', 'chat:@3', '2026-12-29 23:06:18.703794+00'),
	(130, 'outbox', 'other:@1', '2026-12-29 23:06:18.703794+00'),
	(131, 'outbox', 'other:@2', '2026-12-29 23:06:18.703794+00'),
	(132, 'outbox', 'other:@3', '2026-12-29 23:06:18.703794+00'),
	(133, 'ended', 'knock-7d3469a8472c', '2026-12-29 23:06:18.703794+00'),
	(134, 'outbox', 'chat:dm9', '2026-12-29 23:06:18.703794+00'),
	(135, 'event', 'fzwzbt', '2026-12-29 23:06:18.788934+00'),
	(136, 'wake', 'chat:dm6', '2026-12-29 23:06:18.788934+00'),
	(137, 'event', 'fzwzbt', '2026-12-29 23:06:18.810334+00'),
	(138, 'event', 'fzwzbt', '2026-12-29 23:06:18.824454+00'),
	(139, 'ended', 'fzwzbt', '2026-12-29 23:06:18.824454+00'),
	(140, 'outbox', 'chat:dm6', '2026-12-29 23:06:18.824454+00'),
	(141, 'event', 'r35ecn', '2026-12-29 23:06:18.854026+00'),
	(142, 'wake', 'web:chat:4/5b8b3c6b357e9bd8', '2026-12-29 23:06:18.854026+00'),
	(143, 'event', 'r35ecn', '2026-12-29 23:06:18.873071+00'),
	(144, 'event', 'r35ecn', '2026-12-29 23:06:18.891147+00'),
	(145, 'ended', 'r35ecn', '2026-12-29 23:06:18.891147+00'),
	(146, 'outbox', 'web:chat:4/5b8b3c6b357e9bd8', '2026-12-29 23:06:18.891147+00'),
	(147, 'web post', '', '2026-12-29 23:06:18.912691+00'),
	(148, 'event', 'p8rr4t', '2026-12-29 23:06:18.926754+00'),
	(149, 'wake', 'chat:group5', '2026-12-29 23:06:18.926754+00'),
	(150, 'outbox', 'chat:@1', '2026-12-29 23:06:18.936984+00'),
	(151, 'outbox', 'chat:@2', '2026-12-29 23:06:18.936984+00'),
	(152, 'outbox', 'chat:@3', '2026-12-29 23:06:18.936984+00'),
	(153, 'outbox', 'other:@1', '2026-12-29 23:06:18.936984+00'),
	(154, 'outbox', 'other:@2', '2026-12-29 23:06:18.936984+00'),
	(155, 'outbox', 'other:@3', '2026-12-29 23:06:18.936984+00'),
	(156, 'outbox', 'chat:group5', '2026-12-29 23:06:18.936984+00'),
	(157, 'event', 'p8rr4t', '2026-12-29 23:06:18.936984+00'),
	(158, 'timers', '', '2026-12-29 23:06:18.936984+00'),
	(159, 'wake', 'chat:group5', '2026-12-29 23:06:18.967243+00'),
	(160, 'event', 'p8rr4t', '2026-12-29 23:06:18.976153+00'),
	(161, 'event', 'p8rr4t', '2026-12-29 23:06:18.980602+00'),
	(162, 'event', 'p8rr4t', '2026-12-29 23:06:18.988081+00'),
	(163, 'ended', 'p8rr4t', '2026-12-29 23:06:18.988081+00'),
	(164, 'outbox', 'chat:group5', '2026-12-29 23:06:18.988081+00'),
	(165, 'event', '', '2026-12-29 23:06:19.009675+00'),
	(166, 'set aside', 'a step of task p8rr4t in chat:group5 (its content is garbled)', '2026-12-29 23:06:19.009675+00'),
	(167, 'wake', 'chat:group5', '2026-12-29 23:06:19.009675+00'),
	(168, 'outbox', 'chat:group5', '2026-12-29 23:06:19.009675+00'),
	(169, 'outbox', 'chat:@1', '2026-12-29 23:06:19.009675+00'),
	(170, 'event', 'r9judf', '2026-12-29 23:06:19.034852+00'),
	(171, 'wake', 'chat:group7', '2026-12-29 23:06:19.034852+00'),
	(172, 'event', 'r9judf', '2026-12-29 23:06:19.049303+00'),
	(173, 'event', 'r9judf', '2026-12-29 23:06:19.05707+00'),
	(174, 'ended', 'r9judf', '2026-12-29 23:06:19.05707+00'),
	(175, 'outbox', 'chat:group7', '2026-12-29 23:06:19.05707+00'),
	(176, 'event', 'fcaaq5', '2026-12-29 23:06:19.07195+00'),
	(177, 'wake', 'chat:group7', '2026-12-29 23:06:19.07195+00'),
	(178, 'event', 'fcaaq5', '2026-12-29 23:06:19.085881+00'),
	(179, 'event', 'fcaaq5', '2026-12-29 23:06:19.09645+00'),
	(180, 'timers', '', '2026-12-29 23:06:19.09645+00'),
	(181, 'outbox', 'chat:group7', '2026-12-29 23:06:19.09645+00'),
	(182, 'outbox', 'other:@1', '2026-12-29 23:06:19.09645+00'),
	(183, 'outbox', 'other:@2', '2026-12-29 23:06:19.09645+00'),
	(184, 'outbox', 'other:@3', '2026-12-29 23:06:19.09645+00'),
	(185, 'wake', 'chat:group7', '2026-12-29 23:06:19.120979+00'),
	(186, 'event', 'fcaaq5', '2026-12-29 23:06:19.120979+00'),
	(187, 'outbox', 'chat:group7', '2026-12-29 23:06:19.120979+00'),
	(188, 'outbox', 'other:@1', '2026-12-29 23:06:19.120979+00'),
	(189, 'outbox', 'other:@2', '2026-12-29 23:06:19.120979+00'),
	(190, 'outbox', 'other:@3', '2026-12-29 23:06:19.120979+00'),
	(191, 'event', 'ew3c5m', '2026-12-29 23:06:19.136661+00'),
	(192, 'wake', 'chat:group8', '2026-12-29 23:06:19.136661+00'),
	(193, 'event', 'ew3c5m', '2026-12-29 23:06:19.1473+00'),
	(194, 'event', 'ew3c5m', '2026-12-29 23:06:19.155661+00'),
	(195, 'timers', '', '2026-12-29 23:06:19.155661+00'),
	(196, 'outbox', 'chat:group8', '2026-12-29 23:06:19.155661+00'),
	(197, 'outbox', 'other:@1', '2026-12-29 23:06:19.155661+00'),
	(198, 'outbox', 'other:@2', '2026-12-29 23:06:19.155661+00'),
	(199, 'outbox', 'other:@3', '2026-12-29 23:06:19.155661+00'),
	(200, 'wake', 'chat:group8', '2026-12-29 23:06:19.184451+00'),
	(201, 'event', 'ew3c5m', '2026-12-29 23:06:19.184451+00'),
	(202, 'outbox', 'chat:group8', '2026-12-29 23:06:19.184451+00'),
	(203, 'outbox', 'other:@1', '2026-12-29 23:06:19.184451+00'),
	(204, 'outbox', 'other:@2', '2026-12-29 23:06:19.184451+00'),
	(205, 'outbox', 'other:@3', '2026-12-29 23:06:19.184451+00'),
	(206, 'wake', 'chat:group7', '2026-12-29 23:06:19.260279+00'),
	(207, 'wake', 'chat:group7', '2026-12-29 23:06:19.27127+00'),
	(208, 'wake', 'chat:group8', '2026-12-29 23:06:19.27127+00'),
	(209, 'event', 'ew3c5m', '2026-12-29 23:06:19.275483+00'),
	(210, 'event', 'fcaaq5', '2026-12-29 23:06:19.275483+00'),
	(211, 'outbox', 'chat:group7', '2026-12-29 23:06:19.275483+00'),
	(212, 'outbox', 'other:@1', '2026-12-29 23:06:19.275483+00'),
	(213, 'outbox', 'other:@2', '2026-12-29 23:06:19.275483+00'),
	(214, 'outbox', 'other:@3', '2026-12-29 23:06:19.275483+00'),
	(215, 'timers', '', '2026-12-29 23:06:19.275483+00'),
	(216, 'event', 'ew3c5m', '2026-12-29 23:06:19.28849+00'),
	(217, 'event', 'ew3c5m', '2026-12-29 23:06:19.298355+00'),
	(218, 'timers', '', '2026-12-29 23:06:19.298355+00'),
	(219, 'outbox', 'chat:group8', '2026-12-29 23:06:19.298355+00'),
	(220, 'event', 'fp4uj2', '2026-12-29 23:06:19.322395+00'),
	(221, 'wake', 'chat:group9', '2026-12-29 23:06:19.322395+00'),
	(222, 'event', 'fp4uj2', '2026-12-29 23:06:19.333535+00'),
	(223, 'event', 'fp4uj2', '2026-12-29 23:06:19.342221+00'),
	(224, 'event', 'wj8bhz', '2026-12-29 23:06:19.35019+00'),
	(225, 'wake', 'chat:group9', '2026-12-29 23:06:19.35019+00'),
	(226, 'event', 'fp4uj2', '2026-12-29 23:06:19.356143+00'),
	(227, 'event', 'wj8bhz', '2026-12-29 23:06:19.356143+00'),
	(228, 'event', 'fp4uj2', '2026-12-29 23:06:19.369259+00'),
	(229, 'timers', '', '2026-12-29 23:06:19.369259+00'),
	(230, 'outbox', 'chat:group9', '2026-12-29 23:06:19.369259+00'),
	(231, 'outbox', 'other:@1', '2026-12-29 23:06:19.369259+00'),
	(232, 'outbox', 'other:@2', '2026-12-29 23:06:19.369259+00'),
	(233, 'outbox', 'other:@3', '2026-12-29 23:06:19.369259+00'),
	(234, 'wake', 'chat:group9', '2026-12-29 23:06:19.404296+00'),
	(235, 'event', 'fp4uj2', '2026-12-29 23:06:19.404296+00'),
	(236, 'outbox', 'chat:group9', '2026-12-29 23:06:19.404296+00'),
	(237, 'outbox', 'other:@1', '2026-12-29 23:06:19.404296+00'),
	(238, 'outbox', 'other:@2', '2026-12-29 23:06:19.404296+00'),
	(239, 'outbox', 'other:@3', '2026-12-29 23:06:19.404296+00'),
	(240, 'wake', 'chat:group8', '2026-12-29 23:06:19.404296+00'),
	(241, 'event', 'fp4uj2', '2026-12-29 23:06:19.434078+00'),
	(242, 'event', 'ew3c5m', '2026-12-29 23:06:19.434078+00'),
	(243, 'outbox', 'chat:group8', '2026-12-29 23:06:19.434078+00'),
	(244, 'timers', '', '2026-12-29 23:06:19.434078+00'),
	(245, 'wake', 'chat:group9', '2026-12-29 23:06:19.458678+00'),
	(246, 'timers', '', '2026-12-29 23:06:19.536105+00'),
	(247, 'wake', 'retention:daily', '2026-12-29 23:06:19.553251+00'),
	(248, 'event', 'fp4uj2', '2026-12-29 23:06:19.556859+00'),
	(249, 'event', 'fp4uj2', '2026-12-29 23:06:19.576452+00'),
	(250, 'timers', '', '2026-12-29 23:06:19.576452+00'),
	(251, 'outbox', 'chat:group9', '2026-12-29 23:06:19.576452+00'),
	(252, 'outbox', 'other:@1', '2026-12-29 23:06:19.576452+00'),
	(253, 'outbox', 'other:@2', '2026-12-29 23:06:19.576452+00'),
	(254, 'outbox', 'other:@3', '2026-12-29 23:06:19.576452+00'),
	(255, 'timers', '', '2026-12-29 23:06:19.585377+00'),
	(256, 'wake', 'retention:daily', '2026-12-29 23:06:19.589366+00'),
	(257, 'timers', '', '2026-12-29 23:06:19.622578+00'),
	(258, 'wake', 'chat:group9', '2026-12-29 23:06:19.680849+00'),
	(259, 'event', 'fp4uj2', '2026-12-29 23:06:19.686399+00'),
	(260, 'outbox', 'chat:group9', '2026-12-29 23:06:19.686399+00'),
	(261, 'outbox', 'other:@1', '2026-12-29 23:06:19.686399+00'),
	(262, 'outbox', 'other:@2', '2026-12-29 23:06:19.686399+00'),
	(263, 'outbox', 'other:@3', '2026-12-29 23:06:19.686399+00'),
	(264, 'timers', '', '2026-12-29 23:06:19.686399+00');
INSERT INTO public.sources VALUES
	('task zhfmf3', 'zveyxc'),
	('fact phmrs8', 'ezskkq'),
	('fact phmrs8', 'r35ecn');
INSERT INTO public.spending VALUES
	('2026-12-29', 'chat:4', 0.0045),
	('2026-12-29', 'chat:5', 0.004499999999999998),
	('2026-12-29', 'chat:6', 0.0017999999999999978),
	('2026-12-29', '*', 0.01079999999999999);
INSERT INTO public.tasks VALUES
	('zhfmf3', 'chat:dm4', 'chat:dm4', 'chat:4', 'Person 4', 1, 'done', 1798585577.7037332, NULL, NULL, 0),
	('rk5a3g', 'chat:dm4', 'chat:dm4', 'chat:4', 'Person 4', 1, 'done', 1798585577.7758498, NULL, NULL, 0),
	('zveyxc', 'chat:dm4', 'chat:dm4', 'chat:4', 'Person 4', 1, 'done', 1798585577.8291574, NULL, NULL, 0),
	('ezskkq', 'chat:dm4', 'chat:dm4', 'chat:4', 'Person 4', 1, 'done', 1798585577.908173, NULL, NULL, 0),
	('e3uxgt', 'chat:group6', 'chat:group6', 'chat:5', 'Person 5', 0, 'done', 1798585577.973845, NULL, NULL, 0),
	('f4gfre', 'chat:~f4gfre', 'chat:group6', 'chat:5', 'Person 5', 0, 'done', 1798585578.4224422, 'ndfej4', NULL, 0),
	('ndfej4', 'chat:group6', 'chat:group6', 'chat:5', 'Person 5', 0, 'done', 1798585578.4050844, NULL, NULL, 0),
	('x6mnyy', 'chat:group6', 'chat:group6', 'chat:5', 'Person 5', 0, 'done', 1798585578.4685788, NULL, NULL, 0),
	('yjs2c5', 'chat:group6', 'chat:group6', 'chat:5', 'Person 5', 0, 'done', 1798585578.5007348, NULL, NULL, 0),
	('uscef5', 'chat:group6', 'chat:group6', 'chat:5', 'Person 5', 0, 'done', 1798585578.5282347, NULL, NULL, 0),
	('wmk7dd', 'chat:group6', 'chat:group6', 'chat:5', 'Person 5', 0, 'done', 1798585578.5565298, NULL, NULL, 0),
	('fzwzbt', 'chat:dm6', 'chat:dm6', 'chat:6', 'Person 6', 1, 'done', 1798585578.7963915, NULL, NULL, 0),
	('r35ecn', 'web:chat:4/5b8b3c6b357e9bd8', 'web:chat:4', 'chat:4', '', 1, 'done', 1798585578.8556259, NULL, NULL, 0),
	('p8rr4t', 'chat:group5', 'chat:group5', 'chat:6', 'Person 6', 0, 'done', 1798585578.9281554, NULL, NULL, 0),
	('r9judf', 'chat:group7', 'chat:group7', 'chat:4', 'Person 4', 0, 'done', 1798585579.0364788, NULL, NULL, 0),
	('fcaaq5', 'chat:group7', 'chat:group7', 'chat:4', 'Person 4', 0, 'waiting', 1798585579.0734818, NULL, NULL, 0),
	('ew3c5m', 'chat:group8', 'chat:group8', 'chat:5', 'Person 5', 0, 'waiting', 1798585579.1390004, NULL, NULL, 0),
	('wj8bhz', 'chat:group9', 'chat:group9', 'chat:6', 'Person 6', 0, 'joined', 1798585579.3515575, NULL, NULL, 0),
	('fp4uj2', 'chat:group9', 'chat:group9', 'chat:6', 'Person 6', 0, 'waiting', 1798585579.324644, NULL, NULL, 0);
INSERT INTO public.timers VALUES
	('schedule:ezskkq-1', 4102732800),
	('chat:group7', 4798585579.101591),
	('chat:group8', 4798585579.30063),
	('retention:daily', 1798671979.6230254),
	('chat:group9', 4798585579.578935);
INSERT INTO public.web_posts VALUES
	(1, 'a085300c2086dc8e0', 'web:chat:4/5b8b3c6b357e9bd8', 'chat:4', 1798585578.9155076, 'r35ecn', '', '{"post":{"text":"Heard: from a program","task":"r35ecn","answers":["5b8b3c6b357e9bd8"],"outcome":"done"}}', NULL);
SELECT pg_catalog.setval('public.audit_id_seq', 7, true);
SELECT pg_catalog.setval('public.charges_id_seq', 25, true);
SELECT pg_catalog.setval('public.errands_id_seq', 1, false);
SELECT pg_catalog.setval('public.facts_number_seq', 1, true);
SELECT pg_catalog.setval('public.outbox_id_seq', 90, true);
SELECT pg_catalog.setval('public.overheard_id_seq', 2, true);
SELECT pg_catalog.setval('public.passages_number_seq', 2, true);
SELECT pg_catalog.setval('public.procrastinate_events_id_seq', 80, true);
SELECT pg_catalog.setval('public.procrastinate_jobs_id_seq', 40, true);
SELECT pg_catalog.setval('public.procrastinate_periodic_defers_id_seq', 1, false);
SELECT pg_catalog.setval('public.procrastinate_workers_id_seq', 2, true);
SELECT pg_catalog.setval('public.set_aside_id_seq', 1, true);
SELECT pg_catalog.setval('public.signals_id_seq', 264, true);
SELECT pg_catalog.setval('public.web_posts_id_seq', 1, true);
ALTER TABLE ONLY public.admissions
    ADD CONSTRAINT admissions_pkey PRIMARY KEY (id);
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
ALTER TABLE ONLY public.set_aside
    ADD CONSTRAINT set_aside_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.shown
    ADD CONSTRAINT shown_pkey PRIMARY KEY (slot, place);
ALTER TABLE ONLY public.signals
    ADD CONSTRAINT signals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sources
    ADD CONSTRAINT sources_pkey PRIMARY KEY (source, task);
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
CREATE INDEX sources_by_task ON public.sources USING btree (task);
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
