"""The files that an experiment program loads: images, and one trial list a participant."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.image import imsave

from relatum.alignment.experiment import monsters
from relatum.alignment.experiment.design import CELLS, Design, houses, trial_list
from relatum.alignment.experiment.settings import Lists
from relatum.core.job import Job
from relatum.core.tables import write_table
from relatum.modelling.person import unit_scale


def appearance(features: np.ndarray, every_house: np.ndarray, number: int) -> np.ndarray:
    """Each monster's share of the ranges of angle and colour. Every 64 lists also counterbalance
    which feature follows x, and the end at which each starts."""
    turn = number // (2 * len(CELLS))
    shares = np.abs(unit_scale(features, every_house) - [turn // 2 % 2, turn // 4 % 2])
    return (shares[:, ::-1] if turn % 2 else shares).round(4)


def write_materials(folder: Path, design: Design, seed: int, participants: int) -> None:
    """Write the trial lists, the monsters, the maps and the table of colours."""
    places, new = houses(design, seed), np.array(design.new_houses, float)
    every = np.vstack([places, new])
    images: dict[str, np.ndarray] = {}
    for number in range(participants):
        trials = trial_list(design, seed, number)
        table = pd.DataFrame({"list": number + 1} | trials.columns()).astype({"block": "Int64"})
        looks = appearance(table[["feature_1", "feature_2"]].to_numpy(), every, number)
        table["image"] = [f"monsters/angle_{a:.4f}_colour_{c:.4f}.png" for a, c in looks]
        images |= dict(zip(table["image"], looks, strict=True))
        table["eye_angle"] = [round(monsters.eye_angle(share), 2) for share in looks[:, 0]]
        suffix = np.where(table["kind"] == "generalise", "_new.png", ".png")
        table["map"] = [f"maps/{trials.rotation}{each}" for each in suffix]
        for name in ("target", "foil"):
            shown = monsters.on_screen(
                table[[f"{name}_x", f"{name}_y"]].to_numpy(), every, trials.rotation
            )
            table[[f"{name}_screen_x", f"{name}_screen_y"]] = shown.round(4)
        write_table(folder / "trial_lists" / f"list_{number + 1:05}.csv", table)

    for name in ("monsters", "maps"):
        (folder / name).mkdir()
    for name, (angle, colour) in images.items():
        imsave(folder / name, monsters.monster(angle, colour))
    for rotation in ("unrotated", "rotated"):
        for suffix_, show_new in (("", False), ("_new", True)):
            figure = Figure(figsize=(4, 4))
            monsters.draw_map(figure.add_axes((0, 0, 1, 1)), places, new, rotation, show_new)
            figure.savefig(folder / "maps" / f"{rotation}{suffix_}.png", dpi=200)
    write_table(folder / "colours.csv", colour_table())


def colour_table() -> pd.DataFrame:
    """The six steps from blue to green, each with its ΔE from the one before."""
    shares = np.linspace(0, 1, 6)
    table = pd.DataFrame(
        [monsters.uniform_colour(share) for share in shares], columns=["J", "a", "b"]
    )
    table["delta_e"] = np.linalg.norm(table.diff(), axis=1)
    return table.assign(
        share=shares, srgb=[to_hex(tuple(monsters.body_colour(each))) for each in shares]
    )


def main(job: Job, settings: Lists) -> None:
    """Write the monsters, maps and trial lists that an experiment program loads."""
    write_materials(job.outputs[0], settings.design, settings.seed, settings.participants)
