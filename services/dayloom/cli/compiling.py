"""The first run after installing: shows that code is compiling, and has spare cores help."""

import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from dayloom.cli.output import progress
from dayloom.kernels import HOOKS


@contextmanager
def working(title: str, *, plugins: Sequence[str]) -> Iterator[Callable[[str], None]]:
    """A function that shows a step on a terminal, and nowhere else.

    `plugins` are those that the work will run, in order. If it meets code that must be compiled,
    other processes compile them from the last to the first, until the work ends.
    """
    with ExitStack() as stack:
        work = _Work(title, plugins, stack)
        earlier, HOOKS.before_compiling = HOOKS.before_compiling, work.before_compiling
        try:
            yield work.show_step
        finally:
            HOOKS.before_compiling = earlier


class _Work:
    def __init__(self, title: str, plugins: Sequence[str], stack: ExitStack) -> None:
        self._title = title
        self._plugins = plugins
        self._stack = stack
        self._show: Callable[[str], None] | None = None
        self._step = ""
        self._kernels_compiled = 0

    def show_step(self, step: str) -> None:
        self._step = step
        self._update()

    def before_compiling(self) -> None:
        if not self._kernels_compiled:
            from joblib import cpu_count  # It knows a container's quota, but is slow to import.

            last_first = self._plugins[::-1]
            count = min(cpu_count() - 1, len(last_first))
            for number in range(count):
                self._stack.enter_context(_compiling(last_first[number::count]))
        self._kernels_compiled += 1
        self._update()

    def _update(self) -> None:
        if not sys.stderr.isatty():
            return
        if self._show is None:  # Not earlier, since a quick command need not import Rich.
            self._show = self._stack.enter_context(progress(self._title))
        parts = [self._step] if self._step else []
        if self._kernels_compiled:
            parts.append(f"compiling code for later runs too, part {self._kernels_compiled}")
        self._show("; ".join(parts))


@contextmanager
def _compiling(plugins: Sequence[str]) -> Iterator[None]:
    """If that process fails, this one compiles what it needs and reports any error itself."""
    command = [sys.executable, "-P", "-m", "dayloom.cli.precompile", *plugins]
    nothing = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing) as process:
        try:
            yield
        finally:
            process.kill()
