"""Monsters and maps. A monster's two features are its eye's angle and its body's colour."""

from typing import Any

import numpy as np
from colorspacious import cspace_convert
from matplotlib.axes import Axes

ANGLES = (5.0, 85.0)  # degrees from the horizontal
# J', a', b' in CAM02-UCS. The line between them stays inside sRGB, and a fifth of it is 12.3.
BLUE, GREEN = np.array([38.0, -6.0, -24.0]), np.array([75.0, -18.0, 23.6])
EYE_CYCLES = 5
HOUSE = [(-1, -1), (1, -1), (1, 0.3), (0, 1.2), (-1, 0.3), (-1, -1)]
HOUSE_COLOUR, NEW_HOUSE_COLOUR = "#909090", "#E69F00"


def eye_angle(share: float) -> float:
    """In degrees, this far through its range."""
    return ANGLES[0] + share * (ANGLES[1] - ANGLES[0])


def uniform_colour(share: float) -> np.ndarray:
    """In CAM02-UCS, this far from blue to green."""
    return BLUE + share * (GREEN - BLUE)


def body_colour(share: float) -> np.ndarray:
    """sRGB from 0 to 1, this far from blue to green."""
    return cspace_convert(uniform_colour(share), "CAM02-UCS", "sRGB1")


def monster(angle_share: float, colour_share: float, side: int = 256) -> np.ndarray:
    """An RGBA image: a round body with two horns, two feet and one Gabor eye."""
    y, x = np.mgrid[1 : -1 : side * 1j, -1 : 1 : side * 1j]

    def disc(at_x: float, at_y: float, radius: float, stretch: float = 1) -> np.ndarray:
        """Mirrored left and right, with an edge one pixel soft."""
        distance = np.hypot((np.abs(x) - at_x) / stretch, y - at_y)
        return np.clip((radius - distance) * side / 2 + 0.5, 0, 1)

    body = np.maximum.reduce(
        [disc(0, 0, 0.76), disc(0.46, 0.66, 0.28, 0.45), disc(0.36, -0.78, 0.15, 1.6)]
    )
    angle, radius, height = np.radians(eye_angle(angle_share)), 0.4, 0.12
    across = (y - height) * np.cos(angle) - x * np.sin(angle)
    envelope = np.exp(-(x**2 + (y - height) ** 2) / (2 * (radius / 2) ** 2))
    gabor = 0.5 + 0.5 * envelope * np.cos(np.pi * EYE_CYCLES * across / radius)
    eye, mouth = disc(0, height, radius)[..., None], disc(0, -0.5, 0.045, 5)[..., None]
    colour = (body_colour(colour_share) * (1 - eye) + gabor[..., None] * eye) * (1 - mouth)
    return np.dstack([colour.clip(0, 1), body])


def on_screen(points: np.ndarray, every_house: np.ndarray, rotation: str) -> np.ndarray:
    """Map positions from -1 to 1, with y upwards. Both maps have the same scale."""
    low, high = every_house.min(0), every_house.max(0)
    x, y = ((points - (low + high) / 2) / (0.9 * (high - low).max())).T
    if rotation == "rotated":
        x, y = (x + y) / np.sqrt(2), (y - x) / np.sqrt(2)  # 45° clockwise
    return np.column_stack([x, y])


def draw_map(
    axes: Axes, houses: np.ndarray, new: np.ndarray, rotation: str, show_new: bool
) -> None:
    """Draw the houses, and perhaps the two new ones."""
    every = np.vstack([houses, new])
    for points, colour in (
        (houses, HOUSE_COLOUR),
        (new if show_new else new[:0], NEW_HOUSE_COLOUR),
    ):
        for place in on_screen(points, every, rotation):
            axes.fill(*(place + 0.6 * house_room(every) * np.array(HOUSE)).T, color=colour, lw=0)
    look: dict[str, Any] = {"xlim": (-1, 1), "ylim": (-1, 1), "aspect": "equal"}
    axes.set(**look)
    axes.set_axis_off()


def house_room(every_house: np.ndarray) -> float:
    """How far a picture may reach from its house, on screen, before it meets another."""
    places = on_screen(every_house, every_house, "unrotated")
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    return min(0.13, 0.5 * apart[apart > 0].min())
