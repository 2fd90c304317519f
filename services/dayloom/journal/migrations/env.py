"""Alembic runs this, on the connection and in the transaction that `database.py` gives it."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table="dayloom_version"
)
context.run_migrations()
