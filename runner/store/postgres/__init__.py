"""Several processes on one Postgres. Needs the `postgres` extra; docs/postgres.md has the design."""
