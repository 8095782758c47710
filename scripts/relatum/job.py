"""What every entry script shares: its arguments, its log and its errors."""

import argparse
import gc
import json
import os
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from relatum.errors import InputError


@dataclass(frozen=True)
class Job:
    settings: dict[str, Any]
    inputs: list[Path]
    outputs: list[Path]

    def input(self, name: str) -> Path:
        """The declared input with this file name."""
        return {path.name: path for path in self.inputs}[name]

    def output(self, name: str) -> Path:
        return {path.name: path for path in self.outputs}[name]


def run(main: Callable[[Job], None]) -> None:
    """Run a job with all that it prints in its log. A failure also shows on the console."""
    parser = argparse.ArgumentParser()
    parser.add_argument("settings", type=json.loads)
    parser.add_argument("--inputs", type=Path, nargs="*", default=[])
    parser.add_argument("--outputs", type=Path, nargs="+", required=True)
    parser.add_argument("--log", type=Path, required=True)
    arguments = parser.parse_args()
    gc.set_threshold(50_000)  # at the default, imports set off several collections of everything
    with os.fdopen(os.dup(2), "w") as console, arguments.log.open("w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
        try:
            main(Job(arguments.settings["job"], arguments.inputs, arguments.outputs))
        except Exception as error:
            mendable = isinstance(error, InputError)
            message = f"\nrelatum: {error}\n" if mendable else traceback.format_exc()
            for destination in (sys.stderr, console):
                print(message, file=destination)
            sys.exit(1)
    print("Wrote", *arguments.outputs)
    gc.freeze()  # or the exit spends a fifth of a second collecting numba's and SciPy's objects
