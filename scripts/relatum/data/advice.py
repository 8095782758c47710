"""Lines for the user to add to a data set's config."""

import re
from collections.abc import Mapping

import yaml


class _Dumper(yaml.SafeDumper):
    """Quotes whatever some YAML reader would not take as the same text."""

    def represent_text(self, text: str) -> yaml.ScalarNode:
        if re.fullmatch(r"0|[1-9]\d{0,14}", text):
            return self.represent_int(int(text))
        plain = re.fullmatch(r"[^\W\d][\w ./*-]*", text) and text.lower() not in ("y", "n")
        return self.represent_scalar("tag:yaml.org,2002:str", text, None if plain else '"')


_Dumper.add_representer(str, _Dumper.represent_text)


def flow(value: object) -> str:
    """A value as YAML, on one line."""
    options = {"allow_unicode": True, "sort_keys": False, "width": 10**6}
    return yaml.dump([value], Dumper=_Dumper, default_flow_style=True, **options).strip()[1:-1]  # type: ignore[call-overload]


def line(key: str, value: object, comment: str = "") -> str:
    """To end a sentence with."""
    return f"\n      {key}: {flow(value)}" + (f"  # {comment}" if comment else "")


def added(key: str, given: Mapping[str, object], more: Mapping[str, object]) -> str:
    """The whole line for a key that may already have entries, as YAML keeps only the last."""
    return line(key, {**given, **more})
