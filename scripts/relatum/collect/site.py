"""Write the study as a static site, and as an archive for JATOS."""

import json
import shutil
import uuid
import zipfile
from pathlib import Path

import jinja2
import numpy as np
from PIL import Image

from relatum.alignment.experiment import monsters
from relatum.alignment.experiment.design import CELLS
from relatum.alignment.experiment.materials import appearance
from relatum.collect.building import Building
from relatum.collect.records import new_home
from relatum.collect.wording import PAGE_BREAK
from relatum.core.digests import digest
from relatum.core.job import Job
from relatum.core.records import Json

LOOKS, FRAMES = 8, 6
ROTATIONS = ("unrotated", "rotated")
LARGEST_ROOM = 0.17


class Pictures:
    def __init__(self, site: Path) -> None:
        self.site = site
        (site / "monsters").mkdir(parents=True)

    def __call__(self, angle: float, colour: float) -> str:
        name = f"monsters/{digest(round(angle, 4), round(colour, 4))}.png"
        if not (self.site / name).exists():
            pixels = (255 * monsters.monster(angle, colour)).round().astype(np.uint8)
            Image.fromarray(pixels).save(self.site / name)
        return name


def _map(every_house: np.ndarray) -> tuple[dict[str, Json], float]:
    """The houses' places, and how far each may reach. Both maps have one scale, which lets the
    wider of them fill the screen."""
    places = np.stack([monsters.on_screen(every_house, every_house, it) for it in ROTATIONS])
    apart = np.abs(places[:, :, None] - places[:, None]).max(-1)
    room = min(LARGEST_ROOM, 0.46 * apart[apart > 0].min())
    scale = 0.96 / (np.abs(places).max() + room)
    return dict(zip(ROTATIONS, (scale * places).round(4).tolist(), strict=True)), scale * room


def _study(settings: Building, texts: dict[str, str], picture: Pictures) -> Json:
    """As `web/src/study.ts` describes it."""
    protocol, turn = settings.protocol, 2 * len(CELLS)
    lists = [protocol.list(number) for number in range(settings.lists)]
    every = np.vstack([lists[0].houses, protocol.design.new_houses])
    places, room = _map(every)
    pages = [page for page in texts["instructions"].split(PAGE_BREAK) if page.strip()]
    steps = np.linspace(0, 1, FRAMES).tolist()
    return {
        "name": settings.name,
        "id": protocol.id,
        "protocol": protocol.values,
        "texts": texts | {"id": digest(texts)[:8], "instructions": pages},
        "places": places,
        "room": room,
        "looks": [
            [picture(*shares) for shares in appearance(every, every, turn * each).tolist()]
            for each in range(LOOKS)
        ],
        "animations": {
            "colour": [picture(0.5, step) for step in steps],
            "angle": [picture(step, 0.5) for step in steps],
        },
        "lists": [
            {
                "rotation": each.rotation,
                "looks": number // turn % LOOKS,
                "homes": each.homes.tolist(),
                "items": each.items.tolist(),
                "newHome": new_home(each, protocol) - len(each.houses),
            }
            for number, each in enumerate(lists)
        ],
        "idleMinutes": settings.collect.idle_minutes,
    }


def _script(name: str, value: Json) -> str:
    """A script, since a page that is opened as a file cannot fetch JSON."""
    return f"var {name} = {json.dumps(value, separators=(',', ':'))};\n"


def write_site(site: Path, settings: Building, built: list[Path]) -> None:
    collect, picture = settings.collect, Pictures(site)
    study = _study(settings, settings.texts(), picture)
    template = (Path(__file__).parent / "web/index.html.jinja").read_text(encoding="utf-8")

    def own_files(saver: dict[str, Json]) -> dict[str, str]:
        page = jinja2.Template(template, autoescape=True).render(
            title=collect.title, icon=picture(0.5, 0.4), jatos=saver["kind"] == "jatos"
        )
        completion = {} if saver["kind"] == "none" else {"completion": collect.completion_url}
        return {"index.html": page, "saver.js": _script("SAVER", saver | completion)}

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


def _write_jzip(site: Path, settings: Building, own: dict[str, str]) -> None:
    """Its ids follow the protocol, so that JATOS takes a new text for an update of the same study,
    and a new design for another study."""
    name, title = settings.name, settings.collect.title
    folder, files = f"relatum_{name}_{settings.protocol.id[:8]}", sorted(site.rglob("*.*"))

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


def main(job: Job, settings: Building) -> None:
    """Write a data set's study, for a browser and for JATOS."""
    write_site(job.outputs[0], settings.with_secrets(), job.inputs)
