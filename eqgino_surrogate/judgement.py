"""How far to trust one prediction."""

import math
from typing import Any

import numpy as np
import torch

from .learning.model import Card
from .learning.sample import DOUBT
from .learning.task import NEARNESS
from .learning.trust import PEAKS, estimate, figures
from .problem import Problem, Response

MAX_ERROR = 0.6  # of the bound, which lies well above the usual error


def out_of_range(problem: Problem, card: Card) -> list[str]:
    """Reasons not to answer that are known before the network runs."""
    outside = []
    for name in problem.numbers | card.ranges:
        value, (low, high) = problem.numbers.get(name, 0.0), card.ranges.get(name, (0.0, 0.0))
        if low <= value <= high:
            continue
        if name != NEARNESS:
            outside.append(f"the {name} is {value:.3g}, and the model knows {low:.2g} to {high:.2g}")
        elif high == 0:
            outside.append("the model has learned no ground")
        else:
            gaps = (abs(math.log(min(max(end, 1e-9), 1))) / 2 for end in (high, low))
            known = "{:.2g} to {:.2g}".format(*gaps) if low else f"{next(gaps):.2g} or more"
            outside.append(f"the model needs a ground at a clearance of {known} times the body's size")
    return problem.limits() + outside


class Judgement:
    """The network's own estimate of its error, made a bound by the model's card."""

    def __init__(self, problem: Problem, response: Response, card: Card, novelty: float) -> None:
        patches, fields = response.over_surface
        main, self.margins = card.task.targets[0], card.trust["margins"]
        spread = problem.arrays(fields, response.targets)
        self.spread = {
            name: torch.as_tensor(values).reshape(len(values), -1) for name, values in spread.items()
        }
        self.normals, self.areas = (
            torch.as_tensor(a).float() for a in (patches.normals, patches.areas * problem.metres**2)
        )
        scale = problem.scales()[main.like] if main.like else 1.0
        unit = scale * problem.doubt_unit(spread[main.name] / scale, patches.areas)
        own = estimate(unit * torch.as_tensor(fields[DOUBT]), self.spread[main.name], self.areas)
        self.tempered, self.direction = (
            own ** card.trust["power"],
            torch.as_tensor(problem.arrow().direction).float(),
        )
        self.error = card.trust["error"] * self.tempered
        self.local = np.float32(
            self.error / own * unit
        )  # turns the network's doubt into the main field's unit
        self.doubts = []
        if novelty > card.trust["novelty"]:
            self.doubts.append("the shape is of a kind that the model has not met")
        if not self.error <= MAX_ERROR:
            self.doubts.append(f"the expected error is {self.error:.1%}, above {MAX_ERROR:.0%}")

    def intervals(self, summary: dict[str, Any]) -> dict[str, list[Any]]:
        """For the forces and peaks of a summary, the low and high ends between which nine in ten lie."""
        found = {}
        for name, (_, size) in figures(self.spread, self.normals, self.areas, self.direction).items():
            ends = self.margins[name] * self.tempered * np.array([-1, 1])
            if name.startswith(PEAKS) and name in summary:
                found[name] = np.sort(summary[name] * np.exp(ends))
            for key in {"force": ("force", "lift", "side_force"), "drag": ("drag",)}.get(name, ()):
                found |= {key: np.add.outer(ends * size.item(), summary[key])} if key in summary else {}
        if "drag" in found:
            found["drag_coefficient"] = (
                found["drag"] / summary["dynamic_pressure"] / summary["projected_area"]
            )
        if "safety_factor" in summary:
            found["safety_factor"] = (
                summary["safety_factor"] * summary["max_von_mises"] / found["max_von_mises"][::-1]
            )
        return {name: ends.tolist() for name, ends in found.items()}
