"""Write the study as a static site, and as an archive for JATOS."""

import json
import re
import shutil
import uuid
import zipfile
from importlib import import_module
from pathlib import Path

import jinja2

from relatum.collect.job_settings import SiteSettings
from relatum.collect.wording import direction, wording
from relatum.core.digests import digest
from relatum.core.job import Job
from relatum.core.records import Json


def _study(site: Path, settings: SiteSettings) -> dict[str, Json]:
    """As `web/src/study.ts` describes it, with all that the task adds."""
    protocol = settings.task.protocol
    texts = wording(settings.collect, protocol, site)
    return {
        "name": settings.name,
        "id": protocol.id,
        "protocol": protocol.values,
        "texts": texts | {"id": digest(texts)[:8]},
        "cells": len(protocol.cells),
        "minAge": settings.collect.min_age,
        "idleMinutes": settings.collect.idle_minutes,
        **import_module(protocol.site_module).write_materials(site, protocol, settings.lists),
    }


def _script(name: str, value: Json) -> str:
    """A script, since a page that is opened as a file cannot fetch JSON."""
    return f"var {name} = {json.dumps(value, separators=(',', ':'))};\n"


def write_site(site: Path, settings: SiteSettings, built: list[Path]) -> None:
    """Write the page, its script and data, and the archive for JATOS."""
    site.mkdir(parents=True, exist_ok=True)
    collect, study = settings.collect, _study(site, settings)
    template = (Path(__file__).parent / "web/index.html.jinja").read_text(encoding="utf-8")

    def own_files(saver: dict[str, Json]) -> dict[str, str]:
        page = jinja2.Template(template, autoescape=True).render(
            collect=collect,
            direction=direction(collect),
            icon=study.get("icon", "data:,"),
            texts=study["texts"]["short"],
            jatos=saver["kind"] == "jatos",
        )
        if saver["kind"] != "none":
            saver = saver | {"completion": collect.completion_url, "code": collect.completion_code}
        return {"index.html": page, "saver.js": _script("SAVER", saver)}

    for path in built:
        shutil.copyfile(path, site / path.name)
    saver = {"kind": "none"}
    if collect.datapipe:
        api = collect.datapipe_api.rstrip("/")
        saver = {"kind": "datapipe", "api": api, "experiment": collect.datapipe}
        saver["store"] = collect.datapipe
    for name, text in (own_files(saver) | {"study.js": _script("STUDY", study)}).items():
        (site / name).write_text(text, encoding="utf-8")
    _write_jzip(site, settings, own_files({"kind": "jatos"}))


def _write_jzip(site: Path, settings: SiteSettings, own: dict[str, str]) -> None:
    """Its ids follow the protocol, so that JATOS takes a new text for an update of the same study,
    and a new design for another study."""
    name = settings.name
    title = re.sub(r"[<>]", "", settings.collect.title).strip() or name  # JATOS refuses tags
    folder, files = f"relatum_{name}_{settings.task.protocol.id[:8]}", sorted(site.rglob("*.*"))

    def identity(part: str) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{folder} {part}"))

    component = {"title": title, "htmlFilePath": "index.html", "reloadable": True, "active": True}
    workers = ["Jatos", "GeneralMultiple", "GeneralSingle", "PersonalSingle"]
    batch = {"title": "Default", "active": True, "allowedWorkerTypes": workers}
    data = {
        "uuid": identity("study"),
        "title": title,
        "dirName": folder,
        "groupStudy": False,
        "componentList": [{"uuid": identity("component"), **component}],
        "batchList": [{"uuid": identity("batch"), **batch}],
    }
    with zipfile.ZipFile(site / f"{name}.jzip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"{folder}.jas", json.dumps({"version": "3", "data": data}, indent=2))
        for path in files:
            inner = path.relative_to(site).as_posix()
            archive.writestr(f"{folder}/{inner}", own.get(inner) or path.read_bytes())


def main(job: Job, settings: SiteSettings) -> None:
    """Write a data set's study, for a browser and for JATOS."""
    write_site(job.outputs[0], settings.with_secrets(), job.inputs)
