"""The monsters' pictures, maps and trial lists, as the site's script takes them."""

from pathlib import Path

import numpy as np
from PIL import Image

from relatum.alignment.browser.protocol import MonsterProtocol
from relatum.alignment.experiment import monsters
from relatum.alignment.experiment.design import CELLS
from relatum.alignment.experiment.materials import appearance
from relatum.core.digests import digest
from relatum.core.records import Json

LOOKS, FRAMES = 8, 6
ROTATIONS = ("unrotated", "rotated")
LARGEST_ROOM = 0.17


def _map(every_house: np.ndarray) -> tuple[dict[str, Json], float]:
    """The houses' places, and how far each may reach. Both maps have one scale, which lets the
    wider of them fill the screen."""
    places = np.stack([monsters.on_screen(every_house, every_house, it) for it in ROTATIONS])
    apart = np.abs(places[:, :, None] - places[:, None]).max(-1)
    room = min(LARGEST_ROOM, 0.46 * apart[apart > 0].min())
    scale = 0.96 / (np.abs(places).max() + room)
    return dict(zip(ROTATIONS, (scale * places).round(4).tolist(), strict=True)), scale * room


def write_materials(site: Path, protocol: MonsterProtocol, lists: int) -> dict[str, Json]:
    """Write the pictures, and return the rest as `web/lists.ts` describes it."""

    def picture(angle: float, colour: float) -> str:
        name = f"monsters/{digest(round(angle, 4), round(colour, 4))}.png"
        if not (site / name).exists():
            pixels = (255 * monsters.monster(angle, colour)).round().astype(np.uint8)
            Image.fromarray(pixels).save(site / name)
        return name

    (site / "monsters").mkdir()
    every, turn = protocol.places(), 2 * len(CELLS)
    places, room = _map(every)
    steps = np.linspace(0, 1, FRAMES).tolist()
    return {
        "icon": picture(0.5, 0.4),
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
                "newHome": protocol.new_home(number) - len(each.houses),
            }
            for number, each in enumerate(map(protocol.trial_list, range(lists)))
        ],
    }
