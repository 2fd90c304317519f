import pytest

from dayloom.errors import NotReadyError
from dayloom.v1.labeler_pb2 import LabelRoutinesResponse
from dayloom_labeler.api import LabelerClient, in_process_caller

CHAT = ("com.whatsapp/.Conversation", "com.whatsapp/.HomeActivity")
UNLISTED = ("qzx", "qzy")


def labels(client, patterns, categories=None):
    return [routine.label for routine in client.label(patterns, categories)]


def no_labeler(request, response):
    raise NotReadyError("it is not served")


def test_a_pattern_is_asked_about_once_for_each_set_of_categories():
    asked, labeler = [], in_process_caller()

    def call(request, response):
        asked.extend(tuple(routine.screens) for routine in request.routines)
        return labeler(request, response)

    client = LabelerClient(call)
    assert labels(client, [CHAT, CHAT]) == ["Messenger chatting task"] * 2
    assert labels(client, [UNLISTED, CHAT]) == ["Unknown task", "Messenger chatting task"]
    assert labels(client, [UNLISTED], {"qzx": "games"}) == ["Game playing task"]
    assert asked == [CHAT, UNLISTED, UNLISTED]
    assert client.notes() == []


@pytest.mark.parametrize(
    ("if_unavailable", "label", "note"),
    [("empty", "", "have no labels"), ("rules", "Messenger chatting task", "the rules here")],
)
def test_doing_without_the_labeler_is_noted_once(if_unavailable, label, note):
    client = LabelerClient(no_labeler, if_unavailable=if_unavailable)
    assert labels(client, [CHAT]) == [label]
    client.label([UNLISTED])
    [said] = client.notes()
    assert note in said and "it is not served" in said


def test_by_default_a_missing_labeler_is_an_error():
    with pytest.raises(NotReadyError):
        LabelerClient(no_labeler).label([CHAT])


def test_fallbacks_are_counted_over_all_calls():
    def call(request, response):
        fell_back = {"label": "Unknown task", "fallback_reason": "the LLM refused"}
        return LabelRoutinesResponse(routines=[fell_back] * len(request.routines))

    client = LabelerClient(call)
    client.label([CHAT])
    client.label([CHAT, UNLISTED])
    assert client.notes() == ["the rules named 2 pattern(s), as the LLM refused"]
