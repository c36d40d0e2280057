-- facts_index(query) and passages_index(query) answer as the FTS5 tables of those names do.
CREATE FUNCTION stems(terms TEXT) RETURNS TEXT[] LANGUAGE sql IMMUTABLE RETURN ARRAY(
    SELECT DISTINCT COALESCE((ts_lexize('english_stem', term))[1], term)
    FROM unnest(string_to_array(terms, ' ')) AS term
);

-- From "a" AND ("b" OR "c"), in which every second piece is a term.
CREATE FUNCTION stem_query(query TEXT) RETURNS TSQUERY LANGUAGE sql IMMUTABLE RETURN (
    SELECT string_agg(
        CASE WHEN n % 2 = 0 THEN quote_literal((stems(piece))[1])
        ELSE replace(replace(piece, 'AND', '&'), 'OR', '|') END,
        '' ORDER BY n
    )::TSQUERY
    FROM unnest(string_to_array(query, '"')) WITH ORDINALITY AS pieces (piece, n)
);

DO $$
DECLARE
    searched TEXT;
BEGIN
    FOREACH searched IN ARRAY ARRAY['facts', 'passages'] LOOP
        EXECUTE format($each$
            ALTER TABLE %1$s ADD COLUMN stems TSVECTOR
                GENERATED ALWAYS AS (array_to_tsvector(stems(terms))) STORED;
            CREATE INDEX %1$s_by_stem ON %1$s USING gin (stems);

            -- As in BM25, a rare word counts for more, and so does a short text.
            CREATE FUNCTION %1$s_index(query TEXT) RETURNS TABLE (rowid BIGINT, rank DOUBLE PRECISION)
            LANGUAGE sql STABLE AS $body$
                WITH words AS MATERIALIZED (
                    SELECT word, ln(2000.0 / (1 + (
                        SELECT COUNT(*) FROM (SELECT 1 FROM %1$s WHERE stems @@ word LIMIT 1000) AS hits
                    )))::DOUBLE PRECISION AS weight
                    FROM (
                        SELECT DISTINCT stem_query(term[1]) AS word
                        FROM regexp_matches(query, '"[^"]+"', 'g') AS term
                    ) AS wanted
                )
                SELECT number, -(SELECT SUM(weight) FROM words WHERE stems @@ word) / ln(20 + length(stems))
                FROM %1$s WHERE stems @@ stem_query(query)
            $body$;
        $each$, searched);
    END LOOP;
END $$;
