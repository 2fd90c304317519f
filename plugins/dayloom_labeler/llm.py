"""Asks an OpenAI-compatible endpoint for labels, within bounds on time, concurrency and cost."""

import hashlib
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import NamedTuple

import openai

from dayloom.files import home
from dayloom.plugin import CallContext, current_call
from dayloom_labeler import prompt
from dayloom_labeler.budget import Budget
from dayloom_labeler.cache import LabelCache
from dayloom_labeler.endpoint import Endpoint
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

_SHARE_OF_DEADLINE = 0.8  # The rest is for the rules, and for the answer to reach the caller.
_CHECK_SECONDS = 0.1  # How often a call that waits looks whether it was cancelled.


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


class _Account:
    """What each API key has to itself, so that none can spend, read or plant another's labels."""

    def __init__(self, key_name: str, *, settings: LlmSettings, labeler: str) -> None:
        # A digest, since a key's name need not suit a file system.
        suffix = f"-{hashlib.sha256(key_name.encode()).hexdigest()[:16]}" if key_name else ""
        self.cache = LabelCache(home() / "cache" / f"labels{suffix}.sqlite", labeler=labeler)
        self.threads = ThreadPoolExecutor(settings.concurrency, thread_name_prefix="llm")
        self.budget = Budget(key_name, calls_per_hour=settings.calls_per_hour)


class Llm:
    def __init__(self, settings: LlmSettings) -> None:
        self.name = f"{settings.model}, prompt {prompt.VERSION}"
        self._settings = settings
        self._endpoint = Endpoint(settings)
        self._accounts: dict[str, _Account] = {}
        self._lock = threading.Lock()
        # A key's batches get here through its own few threads, so none can fill this queue.
        self._threads = ThreadPoolExecutor(settings.concurrency, thread_name_prefix="llm")

    def _account_of(self, key_name: str) -> _Account:
        with self._lock:
            if key_name not in self._accounts:
                labeler = f"{self._settings.url} {self.name}"
                self._accounts[key_name] = _Account(
                    key_name, settings=self._settings, labeler=labeler
                )
            return self._accounts[key_name]

    def label(self, patterns: Sequence[Pattern]) -> LlmLabels:
        """Labels from the cache, and from batches that are asked at once under one deadline."""
        call = current_call()
        account = self._account_of(call.key_name)
        seconds = min(self._settings.timeout_seconds, call.seconds_left() * _SHARE_OF_DEADLINE)
        deadline = time.monotonic() + seconds
        labels = account.cache.get(patterns)
        faults = {
            pattern: TOO_LONG
            for pattern in patterns
            if sum(map(len, pattern)) > MAX_PATTERN_CHARACTERS
        }
        new = [pattern for pattern in patterns if pattern not in labels and pattern not in faults]
        size = self._settings.batch_size
        batches = [new[start : start + size] for start in range(0, len(new), size)]

        def ask_in_turn(batch: Sequence[Pattern]) -> _Reply:
            return self._threads.submit(self._ask, batch, account, call, deadline).result()

        futures = [account.threads.submit(ask_in_turn, batch) for batch in batches]
        while wait(futures, timeout=_CHECK_SECONDS).not_done and time.monotonic() < deadline:
            call.stop_if_abandoned()
        call.stop_if_abandoned()
        for batch, future in zip(batches, futures, strict=True):
            reply = future.result() if future.done() else _failed(TIMED_OUT)
            labels |= reply.labels
            faults |= {pattern: reply.fault for pattern in batch if pattern not in reply.labels}
        return LlmLabels(labels=labels, faults=faults)

    def _ask(
        self, batch: Sequence[Pattern], account: _Account, call: CallContext, deadline: float
    ) -> _Reply:
        if (seconds_left := deadline - time.monotonic()) <= 0 or call.is_cancelled():
            return _failed(TIMED_OUT)
        if not account.budget.spend_a_call():
            return _failed(OVER_BUDGET)
        # An endpoint's own message may quote the prompt or the key, so none is passed on.
        try:
            completion = self._endpoint.complete(
                messages=prompt.messages(batch),
                response_format=prompt.response_format(len(batch)),
                most_tokens=self._settings.tokens_per_pattern * len(batch),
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
        return _Reply(labels=account.cache.add(labels), fault=fault)
