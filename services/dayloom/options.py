"""Refuses in Python the options that the command line would refuse."""

from collections.abc import Mapping
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from dayloom.errors import InputError


def check_options(given: Mapping[str, Any], annotations: Mapping[str, Any]) -> None:
    """Raise `InputError` for an unknown option, or a value that its annotation does not allow."""
    for name, value in given.items():
        if name not in annotations:
            raise InputError(f"there is no option {name}; choose from {', '.join(annotations)}")
        kinds = _alternatives(annotations[name])
        if not any(_allows(kind, value) for kind in kinds):
            wanted = " or ".join(_describe(kind) for kind in kinds if kind is not NoneType)
            raise InputError(f"{name} must be {wanted}, not {value!r:.40}")


def _alternatives(annotation: Any) -> tuple[Any, ...]:
    if get_origin(annotation) is Annotated:
        annotation = get_args(annotation)[0]
    if get_origin(annotation) in (Union, UnionType):
        return get_args(annotation)
    return (annotation,)


def _allows(kind: Any, value: Any) -> bool:
    if get_origin(kind) is Literal:
        return isinstance(value, str | int) and value in get_args(kind)
    if kind is int:
        return isinstance(value, Integral) and not isinstance(value, bool)
    if kind is float:
        return isinstance(value, Real) and not isinstance(value, bool)
    if kind is bool:
        return isinstance(value, Integral) or type(value).__name__ == "bool"  # NumPy's is no int.
    if kind in (str, NoneType):
        return isinstance(value, kind)
    # In place of a path, Python may give a DataFrame or records. Reading them checks them.
    return True


def _describe(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return "one of " + ", ".join(map(str, get_args(kind)))
    return {int: "a whole number", float: "a number", bool: "True or False", str: "text"}[kind]
