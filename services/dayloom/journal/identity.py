"""People's ids are stored only as digests, keyed with a secret that the database does not hold."""

import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from dayloom.errors import InputError
from dayloom.files import home
from dayloom.limits import check_limit

MAX_ID_LENGTH = 256
_SHORTEST_SECRET = 32
_DIGEST_BYTES = 16


class Digests:
    def __init__(self, secret: str | None) -> None:
        """With no secret given, one is made once and kept in DAYLOOM_HOME."""
        secret = (secret or _secret_in(home() / "journal.secret")).strip()
        if len(secret) < _SHORTEST_SECRET:
            raise InputError(
                f"the journal's secret needs {_SHORTEST_SECRET} characters or more; "
                "make one with `openssl rand -hex 32`"
            )
        self._key = secret.encode()

    def of(self, partner: str, person_id: str) -> bytes:
        """Two partners' people differ even where their ids are the same."""
        if not person_id:
            raise InputError("the person's id is empty")
        check_limit("the person's id", len(person_id), most=MAX_ID_LENGTH, unit="characters")
        return self._digest(f"{partner}\0{person_id}")

    @property
    def check(self) -> bytes:
        """Shows whether two secrets are the same, and nothing more."""
        return self._digest("check")

    def _digest(self, text: str) -> bytes:
        return hmac.digest(self._key, text.encode(), "sha256")[:_DIGEST_BYTES]


def _secret_in(path: Path) -> str:
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as scratch:
                scratch.write(secrets.token_hex(32) + "\n")
                scratch.flush()
                os.fsync(scratch.fileno())
                with suppress(FileExistsError):  # Another worker was first, and its secret stands.
                    os.link(scratch.name, path)
        return path.read_text()
    except OSError as error:
        raise InputError(
            f"the journal's secret cannot be kept in {path}: {error.strerror}; "
            "set DAYLOOM_JOURNAL_SECRET"
        ) from error
