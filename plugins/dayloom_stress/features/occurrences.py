"""A person's labelled routines, and where they occur in a sequence of screens."""

import hashlib
import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Ints
from dayloom.errors import InputError
from dayloom.kernels import kernel
from dayloom.limits import check_limit
from dayloom.v1.labeler_pb2 import LabelledRoutine
from dayloom_labeler.api import MAX_LABEL_LENGTH
from dayloom_routines.api import ScreenSequence

MAX_ROUTINES = 10_000
MAX_LABELS = 100
MAX_LENGTH = 32
MAX_STEPS_MATCHED = 20_000_000

_ROOT = 0
_NONE = -1
_LABEL, _FIRST, _LAST = range(3)  # The columns of what `_match` finds.


class Occurrences(NamedTuple):
    label: Ints  # Into `RoutineSet.labels`.
    first: Ints  # The step of its first screen.
    last: Ints  # The step of its last screen.


class _Trie(NamedTuple):
    """The patterns, as paths of tokens from the root."""

    edge_keys: Ints  # Sorted. An edge's key is `node * token_count + token`.
    edge_child: Ints  # The node that each edge leads to.
    node_label: Ints  # The label of the pattern that ends at each node, or _NONE.
    token_count: int
    label_count: int


class RoutineSet:
    """A request's routines, checked. Summaries can be compared only if their fingerprints match."""

    def __init__(self, routines: Sequence[LabelledRoutine]) -> None:
        check_limit("routines", len(routines), most=MAX_ROUTINES, unit="values")
        self._label_of: dict[tuple[str, ...], str] = {}
        for index, routine in enumerate(routines):
            if not 2 <= len(routine.screens) <= MAX_LENGTH:
                raise InputError(f"routines[{index}].screens must hold 2 to {MAX_LENGTH} screens")
            if not (0 < len(routine.label) <= MAX_LABEL_LENGTH and routine.label.isprintable()):
                rule = f"1 to {MAX_LABEL_LENGTH} printable characters"
                raise InputError(f"routines[{index}].label must be {rule}; the labeler gives one")
            first_label = self._label_of.setdefault(tuple(routine.screens), routine.label)
            if first_label != routine.label:
                raise InputError(f"routines[{index}] repeats an earlier pattern with another label")
        self.labels = sorted(set(self._label_of.values()))
        check_limit("routines", len(self.labels), most=MAX_LABELS, unit="different labels")
        canonical = json.dumps(sorted(self._label_of.items()))
        self.fingerprint = hashlib.sha256(canonical.encode()).hexdigest()[:16]

    def find(self, sequence: ScreenSequence) -> Occurrences:
        """For each label, its longest pattern from each step on, without counting time twice.

        Patterns of one label overlap (A > B > A holds B > A), so an occurrence begins no earlier
        than the last screen of the one before.
        """
        found, steps_matched = _match(sequence.token, self._trie(sequence.names))
        check_limit(
            "routines",
            steps_matched,
            most=MAX_STEPS_MATCHED,
            unit="screens matched in the events",
            advice="send fewer",
        )
        columns = np.ascontiguousarray(found.T)
        return Occurrences(label=columns[_LABEL], first=columns[_FIRST], last=columns[_LAST])

    def _trie(self, screen_names: Sequence[str]) -> _Trie:
        """Of the patterns whose screens all have a token. The others cannot occur."""
        token_of = {name: token for token, name in enumerate(screen_names) if name}
        child_of: dict[int, int] = {}
        label_of_node: dict[int, int] = {}
        for screens, label in self._label_of.items():
            if not all(screen in token_of for screen in screens):
                continue
            node = _ROOT
            for screen in screens:
                key = node * len(screen_names) + token_of[screen]
                node = child_of.setdefault(key, len(child_of) + 1)
            label_of_node[node] = self.labels.index(label)

        node_label = np.full(len(child_of) + 1, _NONE, np.int64)
        node_label[list(label_of_node)] = list(label_of_node.values())
        keys = sorted(child_of)
        return _Trie(
            edge_keys=np.array(keys, np.int64),
            edge_child=np.array([child_of[key] for key in keys], np.int64),
            node_label=node_label,
            token_count=len(screen_names),
            label_count=len(self.labels),
        )


@kernel
def _match(tokens: Ints, trie: _Trie) -> tuple[Ints, int]:
    """A row for each occurrence, and how many steps they cover. It stops once past the limit."""
    edge_keys = trie.edge_keys
    found = np.empty((len(tokens) + trie.label_count, 3), np.int32)
    latest_row = np.full(trie.label_count, _NONE, np.int64)
    count = 0
    steps_matched = 0
    for first in range(len(tokens)):
        if steps_matched > MAX_STEPS_MATCHED:
            break
        # Each label may begin an occurrence at this step, so make room for all of them.
        if count + trie.label_count > len(found):
            found = np.concatenate((found, np.empty_like(found)))
        node = _ROOT
        for last in range(first, len(tokens)):
            key = node * trie.token_count + tokens[last]
            edge = np.searchsorted(edge_keys, key)
            if edge == len(edge_keys) or edge_keys[edge] != key:
                break
            node = trie.edge_child[edge]
            label = trie.node_label[node]
            if label == _NONE:
                continue
            row = latest_row[label]
            if row == _NONE or found[row, _LAST] <= first:
                # The label's previous occurrence is over, so a new one begins here.
                row = count
                count += 1
                latest_row[label] = row
                found[row, _LABEL] = label
                found[row, _FIRST] = first
                found[row, _LAST] = first
            if found[row, _FIRST] == first:
                # This is the longest of the label's patterns from this step so far.
                steps_matched += last - found[row, _LAST]
                found[row, _LAST] = last
    return found[:count], steps_matched
