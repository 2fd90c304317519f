"""What people do in each kind of app, as tasks.toml has it."""

import re
import tomllib
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

ANY = "any"  # The section of screens that mean the same in every app.


def _whole_words(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{alternatives})\b")


class AppKind:
    """One section of the file. Its expressions are compiled when first needed."""

    def __init__(self, section: dict[str, Any]) -> None:
        self._section = section
        self.task: str | None = section.get("task")
        self.apps: list[str] = section.get("apps", [])
        self.covers: dict[str, list[str]] = section.get("covers", {})

    @cached_property
    def screens(self) -> dict[str, re.Pattern[str]]:
        """For each task, the words that name its screens."""
        words_by_task = self._section.get("screens", {})
        return {task: _whole_words(words) for task, words in words_by_task.items()}

    @cached_property
    def cues(self) -> re.Pattern[str] | None:
        """The words in an unlisted app's names that show it to be of this kind."""
        return _whole_words(self._section["cues"]) if "cues" in self._section else None

    def task_for(self, *phrases: str) -> str | None:
        """The task that the first telling phrase names."""
        for phrase in phrases:
            for task, words in self.screens.items():
                if words.search(phrase):
                    return task
        return None


@cache
def kinds() -> dict[str, AppKind]:
    sections = tomllib.loads(files(__package__).joinpath("tasks.toml").read_text("utf-8"))
    return {name: AppKind(section) for name, section in sections.items()}


def known_tasks() -> list[str]:
    """Every task that the rules name by itself."""
    tasks = (task for kind in kinds().values() for task in (kind.task, *kind.screens) if task)
    return list(dict.fromkeys(tasks))
