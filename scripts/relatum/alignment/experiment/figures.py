"""The design: Figures 3, B.7, B.8 and F.11."""

import numpy as np
import pandas as pd
from matplotlib.patches import Rectangle
from scipy import special
from scipy.spatial.distance import cdist

from relatum.alignment.experiment import monsters
from relatum.alignment.experiment.design import CELLS, houses, trial_list
from relatum.alignment.experiment.materials import appearance
from relatum.alignment.experiment.settings import Layout
from relatum.alignment.networks.learners import MIXTURE_SD
from relatum.core.seeds import stream
from relatum.core.tables import Tables
from relatum.modelling.person import unit_scale
from relatum.report.figures import declare
from relatum.report.layout import panels
from relatum.report.plotting import COLOURS, Drawn


@declare(
    shows="stimuli",
    title="Who lives where",
    caption="One participant's monsters in their houses for each cell of the design. Orange "
    "frames are the new houses of the generalisation trial. In the form of the paper's "
    "Figures 3 and B.8.",
)
def mappings(tables: Tables, settings: Layout) -> Drawn:
    """A map with its monsters for each cell of the design."""
    figure, all_axes = panels(len(CELLS), columns=2, size=(2.8, 3.1))
    parts = []
    for number, axes in enumerate(all_axes):
        trials = trial_list(settings.design, settings.seed, number)
        every = np.vstack([trials.houses, trials.new_houses])
        homes = np.vstack([trials.houses[trials.homes], trials.new_houses])
        looks, room = appearance(every, every, number), monsters.house_room(every)
        for i, (x, y) in enumerate(monsters.on_screen(homes, every, trials.rotation)):
            axes.imshow(
                monsters.monster(*looks[i]), extent=(x - room, x + room, y - room, y + room)
            )
            if i >= len(trials.houses):
                frame = Rectangle((x - room, y - room), 2 * room, 2 * room, fill=False)
                axes.add_patch(frame).set_edgecolor(monsters.NEW_HOUSE_COLOUR)
        axes.set(xlim=(-1, 1), ylim=(-1, 1), xticks=[], yticks=[])
        axes.set_title(f"{trials.alignment}, {trials.rotation}")
        axes.spines[:].set_visible(True)
        part = pd.DataFrame(np.hstack([every, homes]), columns=["feature_1", "feature_2", "x", "y"])
        parts.append(part.assign(alignment=trials.alignment, rotation=trials.rotation))
    return figure, pd.concat(parts)


@declare(
    shows="stimuli",
    title="The plain and the rotated map",
    caption="Orange houses appear only on the generalisation trial. In the form of the paper's "
    "Figure B.7.",
)
def maps(tables: Tables, settings: Layout) -> Drawn:
    """The houses on both maps."""
    places = houses(settings.design, settings.seed)
    new = np.array(settings.design.new_houses, float)
    every = np.vstack([places, new])
    figure, all_axes = panels(2, size=(2.8, 3))
    parts = []
    for axes, rotation in zip(all_axes, ("unrotated", "rotated"), strict=True):
        monsters.draw_map(axes, places, new, rotation, show_new=True)
        axes.set_title(rotation)
        both = np.hstack([every, monsters.on_screen(every, every, rotation)])
        part = pd.DataFrame(both, columns=["x", "y", "screen_x", "screen_y"])
        parts.append(part.assign(rotation=rotation, new=part.index >= len(places)))
    return figure, pd.concat(parts)


@declare(
    shows="stimuli",
    title="The aligner's distribution loss",
    caption="Mapped monsters (crosses) over the density of the mixture on the houses, for an "
    "illustrative good and bad mapping. In the form of the paper's Figure F.11.",
)
def distribution_loss(tables: Tables, settings: Layout) -> Drawn:
    """The mixture's density under a good and a bad mapping."""
    places = houses(settings.design, settings.seed)
    centres, rng = unit_scale(places, places), stream(settings.seed, "distribution figure")

    def log_density(points: np.ndarray) -> np.ndarray:
        exponents = -cdist(points, centres, "sqeuclidean") / (2 * MIXTURE_SD**2)
        return special.logsumexp(exponents, axis=1) - np.log(
            2 * np.pi * MIXTURE_SD**2 * len(centres)
        )

    x, y = np.mgrid[-0.3:1.3:160j, -0.3:1.3:160j]
    density = np.exp(log_density(np.column_stack([x.ravel(), y.ravel()]))).reshape(x.shape)
    examples = {"good": rng.normal(centres, 0.04), "bad": rng.uniform(0.2, 0.8, centres.shape)}
    figure, all_axes = panels(2, size=(2.9, 3), share=True)
    parts = []
    for axes, (name, points) in zip(all_axes, examples.items(), strict=True):
        shading = axes.contourf(x, y, density, 12, cmap="Blues")
        axes.plot(*points.T, "x", color=COLOURS[1], markersize=7, markeredgewidth=2)
        losses = -log_density(points)
        axes.set(
            title=f"A {name} mapping: loss {losses.mean():.2f}", xlabel="Scaled x", aspect="equal"
        )
        parts.append(pd.DataFrame(points, columns=["x", "y"]).assign(mapping=name, loss=losses))
    all_axes[0].set_ylabel("Scaled y")
    figure.colorbar(shading, ax=all_axes, label="Mixture density", shrink=0.8)
    return figure, pd.concat(parts)
