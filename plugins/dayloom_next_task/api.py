"""What other plugins may use of next-task: complex tasks, and their types.

    tasks = describe(timeline, segmenter.tasks(timeline), categories=model.categories)
    types = TaskTypes.from_json(saved, categories=model.categories)
    names = [types.each[index].name for index in types.assign(tasks.vectors)]

Vectors hold positions in a list of categories, so tasks must be described in the list that their
types were fitted in: `types.categories`. A model that is being trained gets the current list.

    vectors = Vectors.join(tasks.vectors for tasks in everyones_tasks)
    saved = TaskTypes.fit(vectors, categories=CATEGORIES).to_json()
"""

from dayloom_next_task.naming import TaskType
from dayloom_next_task.tasks import ComplexTasks, Vectors, describe
from dayloom_next_task.types import TaskTypes

__all__ = ["ComplexTasks", "TaskType", "TaskTypes", "Vectors", "describe"]
