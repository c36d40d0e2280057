-- Rows are added and deleted, and their terms never change.
CREATE VIRTUAL TABLE facts_index USING fts5(
    terms, content = facts, content_rowid = number, tokenize = 'porter ascii'
);
CREATE TRIGGER facts_added AFTER INSERT ON facts BEGIN
    INSERT INTO facts_index (rowid, terms) VALUES (new.number, new.terms);
END;
CREATE TRIGGER facts_deleted AFTER DELETE ON facts BEGIN
    INSERT INTO facts_index (facts_index, rowid, terms) VALUES ('delete', old.number, old.terms);
END;

CREATE VIRTUAL TABLE passages_index USING fts5(
    terms, content = passages, content_rowid = number, tokenize = 'porter ascii'
);
CREATE TRIGGER passages_added AFTER INSERT ON passages BEGIN
    INSERT INTO passages_index (rowid, terms) VALUES (new.number, new.terms);
END;
CREATE TRIGGER passages_deleted AFTER DELETE ON passages BEGIN
    INSERT INTO passages_index (passages_index, rowid, terms) VALUES ('delete', old.number, old.terms);
END;
