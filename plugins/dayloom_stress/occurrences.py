"""A person's labelled routines, and where they occur in a sequence of screens."""

import hashlib
import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Ints
from dayloom.errors import InputError, LimitError
from dayloom.kernels import kernel
from dayloom.v1.labeler_pb2 import LabelledRoutine
from dayloom_labeler.vocabulary import MAX_LABEL_LENGTH
from dayloom_routines.sequence import ScreenSequence

MAX_ROUTINES = 10_000
MAX_LABELS = 100
MAX_LENGTH = 32
MAX_STEPS_MATCHED = 20_000_000


class Occurrences(NamedTuple):
    label: Ints  # Into `RoutineSet.labels`.
    first: Ints  # The steps of its first and last screen.
    last: Ints


class RoutineSet:
    def __init__(self, routines: Sequence[LabelledRoutine]) -> None:
        if len(routines) > MAX_ROUTINES:
            raise LimitError(f"routines has more than the limit of {MAX_ROUTINES:,} values")
        self._label_of: dict[tuple[str, ...], str] = {}
        for at, routine in enumerate(routines):
            if not 2 <= len(routine.screens) <= MAX_LENGTH:
                raise InputError(f"routines[{at}].screens must hold 2 to {MAX_LENGTH} screens")
            if not (0 < len(routine.label) <= MAX_LABEL_LENGTH and routine.label.isprintable()):
                limit = f"1 to {MAX_LABEL_LENGTH} printable characters"
                raise InputError(f"routines[{at}].label must be {limit}; the labeler gives one")
            if self._label_of.setdefault(tuple(routine.screens), routine.label) != routine.label:
                raise InputError(f"routines[{at}] repeats an earlier pattern with another label")
        self.labels = sorted(set(self._label_of.values()))
        if len(self.labels) > MAX_LABELS:
            raise LimitError(f"routines have more than the limit of {MAX_LABELS} different labels")
        spelled = json.dumps(sorted(self._label_of.items()))
        self.fingerprint = hashlib.sha256(spelled.encode()).hexdigest()[:16]

    def find(self, sequence: ScreenSequence) -> Occurrences:
        """For each label, its longest pattern from each step on, without counting time twice.

        Patterns of one label overlap (A > B > A holds B > A), so an occurrence begins no earlier
        than the last screen of the one before.
        """
        token_of = {name: token for token, name in enumerate(sequence.names) if name}
        tokens = len(sequence.names)
        children: dict[int, int] = {}  # A trie, keyed by node and token.
        ends: dict[int, int] = {}
        for screens, label in self._label_of.items():
            if all(screen in token_of for screen in screens):
                node = 0
                for screen in screens:
                    node = children.setdefault(node * tokens + token_of[screen], len(children) + 1)
                ends[node] = self.labels.index(label)
        label_at = np.full(len(children) + 1, -1, np.int64)
        label_at[list(ends)] = list(ends.values())
        edges, child = np.array(sorted(children.items()), np.int64).reshape(-1, 2).T.copy()
        found, matched = _match(sequence.token, tokens, edges, child, label_at, len(self.labels))
        if matched > MAX_STEPS_MATCHED:
            raise LimitError(f"the routines cover over {MAX_STEPS_MATCHED:,} screens; send fewer")
        return Occurrences(*found.T.copy())


@kernel
def _match(
    token: Ints, tokens: int, edges: Ints, child: Ints, label_at: Ints, labels: int
) -> tuple[Ints, int]:
    """Rows of label, first step and last step; and how many steps they cover."""
    found = np.empty((len(token) + labels, 3), np.int32)
    latest = np.full(labels, -1, np.int64)
    count = matched = 0
    for first in range(len(token)):
        if matched > MAX_STEPS_MATCHED:
            break
        if count + labels > len(found):
            found = np.concatenate((found, np.empty_like(found)))
        node = 0
        for last in range(first, len(token)):
            wanted = node * tokens + token[last]
            edge = np.searchsorted(edges, wanted)
            if edge == len(edges) or edges[edge] != wanted:
                break
            node = child[edge]
            label = label_at[node]
            if label < 0:
                continue
            row = latest[label]
            if row < 0 or found[row, 2] <= first:
                row = latest[label] = count
                found[row, 0], found[row, 1], found[row, 2] = label, first, first
                count += 1
            if found[row, 1] == first:
                matched += last - found[row, 2]
                found[row, 2] = last
    return found[:count], matched
