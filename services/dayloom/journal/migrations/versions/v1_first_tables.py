"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "dayloom_people",
        sa.Column("person", sa.LargeBinary, primary_key=True),
        sa.Column("partner", sa.String, nullable=False),
        sa.Column("rows", sa.BigInteger, nullable=False),
        sa.Column("loose_pieces", sa.Integer, nullable=False),
        sa.Column("stored_at", sa.BigInteger, nullable=False, index=True),
    )
    op.create_table(
        "dayloom_pieces",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("person", sa.LargeBinary, nullable=False),
        sa.Column("first", sa.BigInteger, nullable=False),
        sa.Column("last", sa.BigInteger, nullable=False),
        sa.Column("rows", sa.Integer, nullable=False),
        sa.Column("clock", sa.String),
        sa.Column("settled", sa.Boolean, nullable=False),
        sa.Column("stored_at", sa.BigInteger, nullable=False, index=True),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.Index("ix_dayloom_pieces_person", "person", "last"),
    )
    op.create_table(
        "dayloom_reports",
        sa.Column("person", sa.LargeBinary, primary_key=True),
        sa.Column("date", sa.String, primary_key=True),
        sa.Column("outcome", sa.String, primary_key=True),
        sa.Column("time", sa.BigInteger, primary_key=True),
        sa.Column("value", sa.Double, nullable=False),
        sa.Column("stored_at", sa.BigInteger, nullable=False, index=True),
    )
    op.create_table(
        "dayloom_partners",
        sa.Column("partner", sa.String, primary_key=True),
        sa.Column("people", sa.BigInteger, nullable=False),
    )
    op.create_table("dayloom_secret_check", sa.Column("digest", sa.LargeBinary, primary_key=True))
