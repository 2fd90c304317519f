"""Alembic's migrations. A server runs those that its database lacks."""
