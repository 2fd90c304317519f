"""Asks an OpenAI-compatible endpoint for labels, within bounds on time, concurrency and cost."""

import threading
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple

import openai

from dayloom.files import home
from dayloom_labeler import prompt
from dayloom_labeler.cache import LabelCache
from dayloom_labeler.settings import LlmSettings
from dayloom_labeler.vocabulary import Pattern

MAX_PATTERN_CHARACTERS = 2_000

# Why the rules answered instead. Users see these as `fallback_reason`.
TIMED_OUT = "the LLM did not answer in time"
UNREACHABLE = "the LLM could not be reached"
RATE_LIMITED = "the LLM's rate limit was reached"
REFUSED = "the LLM refused"
MALFORMED = "the LLM's reply was malformed"
CUT_SHORT = "the LLM's reply was cut short by DAYLOOM_LLM_TOKENS_PER_PATTERN"
OVER_BUDGET = "the budget of DAYLOOM_LLM_CALLS_PER_HOUR is spent"
TOO_LONG = "the pattern is too long to send to the LLM"

_ALLOWED_HEADERS = frozenset(
    {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
)
_BUDGET_SECONDS = 3_600


class LlmLabels(NamedTuple):
    """Each pattern that was asked about is in one of the two."""

    labels: dict[Pattern, str]
    faults: dict[Pattern, str]  # Why it has no label.


class _Reply(NamedTuple):
    """The outcome of one call."""

    labels: dict[Pattern, str]
    fault: str  # Why any pattern of the batch has no label.


def _failed(fault: str) -> _Reply:
    return _Reply(labels={}, fault=fault)


class Llm:
    def __init__(self, settings: LlmSettings) -> None:
        self.name = f"{settings.model}, prompt {prompt.VERSION}"
        self._settings = settings
        self._cache = LabelCache(
            home() / "cache" / "labels.sqlite", labeler=f"{settings.url} {self.name}"
        )
        self._threads = ThreadPoolExecutor(settings.concurrency, thread_name_prefix="llm")
        self._call_times: deque[float] = deque(maxlen=settings.calls_per_hour)
        self._lock = threading.Lock()
        http = openai.DefaultHttpxClient(
            follow_redirects=False, event_hooks={"request": [self._own_headers_only]}
        )
        self._client = openai.OpenAI(
            base_url=str(settings.url), api_key=settings.key, max_retries=0, http_client=http
        )

    def label(self, patterns: Sequence[Pattern]) -> LlmLabels:
        """Labels from the cache, and from batches that are asked at once under one deadline."""
        deadline = time.monotonic() + self._settings.timeout_seconds
        labels = self._cache.get(patterns)
        faults = {
            pattern: TOO_LONG
            for pattern in patterns
            if sum(map(len, pattern)) > MAX_PATTERN_CHARACTERS
        }
        new = [pattern for pattern in patterns if pattern not in labels and pattern not in faults]
        size = self._settings.batch_size
        batches = [new[start : start + size] for start in range(0, len(new), size)]
        futures = [self._threads.submit(self._ask, batch, deadline) for batch in batches]
        done, _ = wait(futures, timeout=self._settings.timeout_seconds)
        for batch, future in zip(batches, futures, strict=True):
            reply = future.result() if future in done else _failed(TIMED_OUT)
            labels |= reply.labels
            faults |= {pattern: reply.fault for pattern in batch if pattern not in reply.labels}
        return LlmLabels(labels=labels, faults=faults)

    def _ask(self, batch: Sequence[Pattern], deadline: float) -> _Reply:
        if (seconds_left := deadline - time.monotonic()) <= 0:
            return _failed(TIMED_OUT)
        if not self._spend_a_call():
            return _failed(OVER_BUDGET)
        # An endpoint's own message may quote the prompt or the key, so none is passed on.
        try:
            completion = self._client.chat.completions.create(
                model=self._settings.model,
                messages=prompt.messages(batch),
                response_format=prompt.response_format(len(batch)),
                temperature=self._settings.temperature,
                max_completion_tokens=self._settings.tokens_per_pattern * len(batch),
                timeout=seconds_left,
            )
            choice = completion.choices[0]
            if choice.message.refusal or choice.finish_reason == "content_filter":
                return _failed(REFUSED)
            labels = prompt.read_reply(choice.message.content or "", batch)
        except openai.APITimeoutError:
            return _failed(TIMED_OUT)
        except openai.APIConnectionError:
            return _failed(UNREACHABLE)
        except openai.RateLimitError:
            return _failed(RATE_LIMITED)
        except openai.APIStatusError as error:
            return _failed(f"the LLM answered with HTTP status {error.status_code}")
        except (openai.APIError, AttributeError, LookupError, TypeError, ValueError):
            return _failed(MALFORMED)  # The client does not check the shape of a body.
        fault = CUT_SHORT if choice.finish_reason == "length" else MALFORMED
        return _Reply(labels=self._cache.add(labels), fault=fault)

    def _spend_a_call(self) -> bool:
        """Count one call against the hour's budget. False if none is left."""
        with self._lock:
            now = time.monotonic()
            all_spent = len(self._call_times) == self._settings.calls_per_hour
            if all_spent and now - self._call_times[0] < _BUDGET_SECONDS:
                return False
            self._call_times.append(now)
            return True

    def _own_headers_only(self, request: Any) -> None:
        """The client adds ids and headers from OPENAI_ variables, which are another service's."""
        for name in {name.lower() for name in request.headers} - _ALLOWED_HEADERS:
            del request.headers[name]
        request.headers["authorization"] = f"Bearer {self._settings.key}"
