"""A digest of source stands for what the code does."""

import pytest

from relatum.core import sources
from relatum.core.errors import InputError

# Valid from Python 3.11, and rich in what later versions parse differently.
SAMPLE = r"""
import os.path as where, sys
from . import sibling
from ..package import *

@decorated(1, *rest, key=2, **more)
class Sample(Base, metaclass=Meta):
    field: dict[str, int | None] = {**other, u"é𝛼": -1e-3j, b"\xff": ..., 0x10: 1_0.0}

    async def method(self, a, /, b=(1,), *c, d, e=None, **f) -> "Sample":
        async with a as (g, *h), b:
            await [i async for i in g if not i]
        yield f"{a!r:>{b}.{d}f} {{}} {e=} {e = :{b}}" "joined" f'{f"{a}"}' f"" rf"\d{a:}"
        yield f"{a:\n>3}{b!s}", f"", f"text", "" f"{a}" "", f"{a:{b}{d}}", f"\N{DEGREE SIGN}{a}"

def function(x, y=lambda z, *, w=1: z if w else None):
    global sys
    match x:
        case [1, *others] | {"key": Point(0, y=others), **rest} if (n := len(x)) > 1 >= y:
            del x[1:2, ::-1], y.z
        case None | -1.5 as same:
            x @= {k: v for k, v in y} or {*y} and (v ** 2 // 3 for v in y)
    try:
        assert x is not y, x[*y]
    except* (KeyError, OSError) as error:
        raise ValueError from error
    else:
        while x: break
        else: pass
    finally:
        return (yield from x)
"""
CODE = "import math\n\ndef area(r, scale=1.0):\n    return scale * math.pi * r**2, 'm'\n"


@pytest.fixture
def code(tmp_path):
    def code(text):
        (tmp_path / "module.py").write_bytes(text.encode())
        return sources.parsed(tmp_path / "module.py").code

    return code


def test_the_digest_is_the_same_on_every_python(code):
    """Python 3.11, 3.12 and 3.13 give this. A change to it renames every fit of a user's model."""
    assert code(SAMPLE) == "a4e2e9160984e6c4"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("import math", "# A comment.\nimport math  # type: ignore"),
        ("import math", '"""A docstring."""\nimport math'),
        ("    return", '    """A docstring."""\n    return'),
        ("r, scale=1.0", "\n    r,\n    scale = 1.00,\n"),
        ("r**2", "(r ** 2)"),
        ("'m'", 'u"m"'),
        ("    ", "\t"),
        ("\n", "\r\n"),
    ],
)
def test_comments_docstrings_and_layout_do_not_count(code, old, new):
    assert old in CODE
    assert code(CODE.replace(old, new)) == code(CODE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("**2", "**3"),
        ("1.0", "1"),
        ("'m'", "b'm'"),
        ("scale *", "scale /"),
        ("math.pi * r**2", "(math.pi * r**2)"),
        ("r, scale", "r, *, scale"),
        ("import math", "import cmath as math"),
        ("    return", "    r += 1\n    return"),
    ],
)
def test_an_edit_to_the_code_counts(code, old, new):
    assert code(CODE.replace(old, new)) != code(CODE)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("if a:\n    b()\n    c()", "if a:\n    b()\nc()"),
        ("a[1:]", "a[:1]"),
        ("f(0.1, 15)", "f(0.11, 5)"),
        ("f(1, 23)", "f(12, 3)"),
        ("{**a, b: c}", "{b: a, **c}"),
        ("def f(*, a=1, b): pass", "def f(*, a, b=1): pass"),
        ("f'{a}'", "f'{a!r}'"),
        ("import a\nfrom b import a", "from b import a\nimport a"),
    ],
)
def test_code_that_looks_alike_is_told_apart(code, one, other):
    assert code(one) != code(other)


def test_what_is_not_python_is_named(code):
    with pytest.raises(InputError, match=r"module\.py is not valid Python"):
        code("def (")


LIBRARY = {
    "__init__": "",
    "job": "from relatum.sums import total\nresult = total(1, 2)",
    "sums": "from math import fsum\ndef total(*x): return fsum(x)",
    "unused": "x = 1",
}


@pytest.fixture
def library(tmp_path_factory, monkeypatch):
    """The digest of one module in a made-up library. A file of None is left out."""
    for cached in ("module_files", "imported_from_library", "_files_imported"):
        monkeypatch.setattr(sources, cached, getattr(sources, cached).__wrapped__)

    def library(start="relatum.job", **files):
        root = tmp_path_factory.mktemp("library") / "relatum"
        for name, text in (LIBRARY | files).items():
            if text is not None:
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / f"{name}.py").write_text(text)
        monkeypatch.setattr(sources, "LIBRARY", root)
        return sources.library_digest([start])

    return library


def test_a_modules_place_does_not_count(library):
    moved = {
        "deep/__init__": '"""A new package."""',
        "deep/adding": LIBRARY["sums"],
        "deep/work": LIBRARY["job"].replace("relatum.sums", "relatum.deep.adding"),
    }
    assert library("relatum.deep.work", job=None, sums=None, **moved) == library()


def test_only_what_a_module_imports_counts(library):
    before = library()
    assert library(unused="x = 2") == before
    assert library(sums=LIBRARY["sums"].replace("(x)", "(x[1:])")) != before
    assert library(sums=LIBRARY["sums"].replace("from math", "from mpmath")) != before
    assert library(__init__="import numpy; numpy.seterr('raise')") != before


def test_it_counts_which_module_a_name_comes_from(library):
    job = "from relatum.{} import total as a\nfrom relatum.{} import total as b\nresult = a() - b()"
    rival = "def total(*x): return 0"
    one, other = (job.format(*names) for names in (("sums", "rival"), ("rival", "sums")))
    assert library(job=one, rival=rival) != library(job=other, rival=rival)
