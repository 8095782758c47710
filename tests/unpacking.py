"""Everything that a page holds, unpacked."""

import base64
import html
import io
import re
import zipfile

import pypdf
from PIL import Image

EMBEDDED = re.compile(r'(?:download="([^"]*)"[^>]*?)?data:[\w/+.;=-]+;base64,([\w+/=]+)')


def downloads(page):
    """The bytes of each file that can be saved from it, by name."""
    return {name: base64.b64decode(data) for name, data in EMBEDDED.findall(page) if name}


def all_text(page):
    """Its own text, and that of every file in it, down to zip members and PDF streams."""
    parts = [html.unescape(EMBEDDED.sub(r"\1", page))]
    for _, data in EMBEDDED.findall(page):
        parts += _texts(base64.b64decode(data))
    return "\n".join(parts)


def _texts(data):
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        return [it for name in archive.namelist() for it in (name, *_texts(archive.read(name)))]
    if data.startswith(b"%PDF"):
        pdf = pypdf.PdfReader(io.BytesIO(data))
        streams = [page.get_contents().get_data().decode("latin-1") for page in pdf.pages]
        return [str(pdf.metadata), *streams, *(page.extract_text() for page in pdf.pages)]
    if data.startswith(b"\x89PNG"):
        return [str(Image.open(io.BytesIO(data)).text)]
    return [html.unescape(data.decode(errors="replace"))]
