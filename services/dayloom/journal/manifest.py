"""The journal's service, described as a plugin's is, so that the gateway treats it alike."""

from dayloom.plugin import Plugin

JOURNAL = Plugin(
    name="journal",
    summary="Keeps people's events, so that a request can name a person in their place.",
    service="dayloom.v1.JournalService",
    protocol="dayloom.v1.journal_pb2",
    servicer="dayloom.journal.service:JournalService",
    concurrency=2,
)
