"""How far to trust one prediction."""

from typing import Any

import numpy as np
import torch

from .learning.model import Card
from .learning.sample import DOUBT
from .learning.trust import SCALED, estimate, figures
from .problem import Problem, Response

MAX_ERROR = 0.5


def out_of_range(problem: Problem, card: Card) -> list[str]:
    """Reasons not to answer that are known before the network runs."""
    outside = [
        f"the {name} is {problem.numbers[name]:.3g}, and the model knows {low:.2g} to {high:.2g}"
        for name, (low, high) in card.ranges.items()
        if not low <= problem.numbers[name] <= high
    ]
    return problem.doubts() + problem.limits() + outside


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
        self.estimate = estimate(unit * torch.as_tensor(fields[DOUBT]), self.spread[main.name], self.areas)
        self.error = card.trust["error"] * self.estimate
        self.local = np.float32(
            card.trust["error"] * unit
        )  # turns the network's doubt into the main field's unit
        self.doubts = []
        if novelty > card.trust["novelty"]:
            self.doubts.append("the shape is of a kind that the model has not met")
        if not self.error <= MAX_ERROR:
            self.doubts.append(f"the expected error is {self.error:.0%}, above {MAX_ERROR:.0%}")

    def intervals(self, summary: dict[str, Any]) -> dict[str, list[Any]]:
        """For the forces and peaks of a summary, the low and high ends between which nine in ten lie."""
        widths = {}
        for name, (_, size) in figures(self.spread, self.normals, self.areas).items():
            share = self.margins[name] * (self.estimate if name in SCALED else 1)
            widths[name] = share * (size.item() if name == "force" else abs(summary[name]))
        if "force" in widths:
            widths |= dict.fromkeys(("drag", "lift", "side_force"), widths["force"])
            widths["drag_coefficient"] = (
                widths["force"] / summary["dynamic_pressure"] / summary["projected_area"]
            )
        found = {
            name: np.add.outer((-width, width), summary[name])
            for name, width in widths.items()
            if name in summary
        }
        for name in found.keys() & {"max_displacement", "max_von_mises"}:
            found[name] = found[name].clip(0)
        if "safety_factor" in summary:
            peaks = found["max_von_mises"][::-1].clip(0.1 * summary["max_von_mises"])
            found["safety_factor"] = summary["safety_factor"] * summary["max_von_mises"] / peaks
        return {name: ends.tolist() for name, ends in found.items()}
