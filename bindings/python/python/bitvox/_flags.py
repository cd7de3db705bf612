"""Turns keyword arguments into the `bitvox` command's flags, and its messages back again."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

import numpy as np

from ._arguments import as_bool
from ._native import Scene

# The flags that choose a scene. They belong to `load`.
SCENE_OPTIONS = {"dimension", "frame", "pack", "packs", "seed", "spacing", "world"}
# The flags that are about the command's own input and output.
COMMAND_OPTIONS = {"format", "help", "json", "output", "version"}
# A flag in a message, with the quotes and the name of a value that may go with it.
FLAG = re.compile(r"(?<![\w/\\.-])('?)--([a-z][a-z-]*)(?: <[^>]*>)?\1")


def to_flags(options: Mapping[str, object]) -> list[str]:
    """Returns a flag for each option but those that are `None` or `False`."""
    flags = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, bool | np.bool_):
            flags += [flag] if value else []
        elif value is not None:
            flags.append(f"{flag}={_to_text(value, 'x' if name == 'size' else ',')}")
    return flags


def to_output_flags(options: Mapping[str, object]) -> list[str]:
    """Like `to_flags`, for the options of a scene that is already open."""
    options = dict(options)
    if "ao" in options:
        options["no_ao"] = not as_bool("ao", options.pop("ao"))
    for name, value in options.items():
        if name in SCENE_OPTIONS:
            raise TypeError(f"`{name}` chooses the scene, so give it when you make or load that")
        # The command never sees an option that is switched off, so it could not refuse it.
        is_off = not to_flags({name: value})
        if name in COMMAND_OPTIONS or (is_off and not Scene.has_flag(name.replace("_", "-"))):
            raise TypeError(f"unexpected argument `{name}`")
    return to_flags(options)


def _to_text(value: object, separator: str) -> str:
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, Iterable):
        return separator.join(_to_text(item, separator) for item in value)
    return str(value)


def _reword(message: str) -> str:
    return FLAG.sub(lambda flag: f"`{flag[2].replace('-', '_')}`", message)


@contextmanager
def reworded_errors() -> Iterator[None]:
    """Makes the native module's errors name keyword arguments, and not flags."""
    try:
        yield
    except (TypeError, ValueError, RuntimeError) as error:
        if len(error.args) == 1:
            error.args = (_reword(str(error)),)
        raise


def log_notes(notes: Iterable[str]) -> None:
    """Passes the notes that the command would print to the logger `bitvox`."""
    for note in notes:
        logging.getLogger("bitvox").warning("note: %s", _reword(note))
