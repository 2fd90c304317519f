"""The whole plugin contract.

A plugin's package publishes one `Plugin` under the `dayloom.plugins` entry point. It imports from
this package, and not from the modules within it.
"""

from dayloom.learning.fitting import Fitting
from dayloom.learning.parameters import Bounds, Params, Range
from dayloom.plugin.call import CallContext, current_call
from dayloom.plugin.command import Answer, Caller, Response, each_person
from dayloom.plugin.manifest import Command, Demo, Plugin, always, in_a_replay
from dayloom.plugin.model import Model, TrainedOn
from dayloom.plugin.servicer import Servicer
from dayloom.plugin.shared_numbers import SharedNumbers
from dayloom.plugin.trainer import Loaded, Trainer

__all__ = [
    "Answer",
    "Bounds",
    "CallContext",
    "Caller",
    "Command",
    "Demo",
    "Fitting",
    "Loaded",
    "Model",
    "Params",
    "Plugin",
    "Range",
    "Response",
    "Servicer",
    "SharedNumbers",
    "TrainedOn",
    "Trainer",
    "always",
    "current_call",
    "each_person",
    "in_a_replay",
]
