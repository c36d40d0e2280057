-- While a charge is reserved, `held` is the most that it can come to, and `usd` what it can have cost so far.
ALTER TABLE charges ADD COLUMN held DOUBLE PRECISION NOT NULL DEFAULT 0;
ALTER TABLE charges ADD COLUMN estimated BIGINT NOT NULL DEFAULT 0; -- no price was known
