-- What was decided about a person or a channel while sayso ran. The settings hold the rest.
CREATE TABLE admissions (
    id TEXT PRIMARY KEY,
    standing TEXT NOT NULL,
    given_by TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL
);

-- One admit card for each stranger. `copies` lists its places, a line each.
CREATE TABLE admit_cards (
    id TEXT PRIMARY KEY,
    person TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    place TEXT NOT NULL,
    copies TEXT NOT NULL,
    created DOUBLE PRECISION NOT NULL,
    verdict TEXT
);
CREATE INDEX admit_cards_open ON admit_cards (created) WHERE verdict IS NULL;
