"""The journal's tables as they are today. `migrations` leads every earlier database to them."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
)

metadata = MetaData()

# Times are milliseconds since 1970 UTC. A `person` is a keyed digest of a partner's name and id.
people = Table(
    "dayloom_people",
    metadata,
    Column("person", LargeBinary, primary_key=True),
    Column("partner", String, nullable=False),
    Column("rows", BigInteger, nullable=False),  # Their events and self-reports, for the quota.
    Column("loose_pieces", Integer, nullable=False),  # How many are not `settled`.
    Column("stored_at", BigInteger, nullable=False, index=True),  # Their latest upload.
)

# A batch is stored as it comes, as loose pieces. Later, each week's are merged into one.
pieces = Table(
    "dayloom_pieces",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("person", LargeBinary, nullable=False),
    Column("first", BigInteger, nullable=False),
    Column("last", BigInteger, nullable=False),
    Column("rows", Integer, nullable=False),
    Column("clock", String),  # A zone or an offset. Null where the piece has several.
    Column("settled", Boolean, nullable=False),
    Column("stored_at", BigInteger, nullable=False, index=True),
    Column("data", LargeBinary, nullable=False),
    Index("ix_dayloom_pieces_person", "person", "last"),
)

reports = Table(
    "dayloom_reports",
    metadata,
    Column("person", LargeBinary, primary_key=True),
    Column("date", String, primary_key=True),
    Column("outcome", String, primary_key=True),
    Column("time", BigInteger, primary_key=True),  # 0 where the report gave none.
    Column("value", Double, nullable=False),
    Column("stored_at", BigInteger, nullable=False, index=True),
)

partners = Table(
    "dayloom_partners",
    metadata,
    Column("partner", String, primary_key=True),
    Column("people", BigInteger, nullable=False),
)

# One row, by which a server notices that it has been given another secret.
secret_check = Table(
    "dayloom_secret_check",
    metadata,
    Column("digest", LargeBinary, primary_key=True),
)
