"""The workflow's refusals, worded for Python and shown with no traceback."""

import re
from collections.abc import Callable
from functools import partial, wraps
from typing import ParamSpec, TypeVar

import yaml

from relatum.core.errors import InputError

P = ParamSpec("P")
R = TypeVar("R")
FRAME = "the DataFrame"  # in place of a file's name
REWORDED = {
    r"The config cannot be used": "These arguments cannot be used",
    r"datasets\.data(\.|: )": "",
    r"(line \d+) of (\d+\.py|<.*?>)": r"\1 of its cell",
    r"Take it out of the config": "Take it out of `models`",
    r"Nobody in data can": "Nobody can",
    r"`evidence\.draws`": "`draws`",
}


def _as_argument(line: re.Match[str]) -> str:
    try:
        value = yaml.safe_load(line[2])
    except yaml.YAMLError:
        return line[0]
    return f"      {line[1]}={value!r}{line[3] or ''}"


def reworded(text: str) -> str:
    """A message about a config, as one about arguments."""
    for pattern, replacement in REWORDED.items():
        text = re.sub(pattern, replacement, text)
    text = re.sub(r"(?m)^ {6}(\w+): (.*?)(  # .*)?$", _as_argument, text)
    if re.search(rf"{FRAME}, rows? \d", text):
        text += "\nRows are counted as in a file, below a header: row 2 is `.iloc[0]`."
    return text


def plain(function: Callable[P, R]) -> Callable[P, R]:
    """For a public function. IPython shows only the message of an `InputError` from it."""

    @wraps(function)
    def call(*arguments: P.args, **keys: P.kwargs) -> R:
        try:
            return function(*arguments, **keys)
        except InputError as error:
            if not hasattr(error, "_render_traceback_"):
                error.args = (reworded(str(error)),)
                vars(error)["_render_traceback_"] = partial(list, [f"InputError: {error}"])
            raise

    return call
