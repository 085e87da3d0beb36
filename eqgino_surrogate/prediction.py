"""Answer a problem with a trained model."""

import numpy as np
import torch
from numpy.typing import NDArray

from .errors import InputError, OutOfRangeError
from .files import PathLike
from .geometry.read import Geometry
from .learning.device import pick_device
from .learning.model import Model, load_model
from .physics import Condition, pose
from .problem import Field, Fields, Problem, Response, tensor
from .recent import Recent
from .result import Result

CHUNK = {"cpu": 8192, "cuda": 1 << 20}  # points at a time: what fits the cache, or fills the GPU
_responses: Recent[Response] = Recent(2)


def predict(
    geometry: Geometry,
    condition: Condition,
    units: str | None = None,
    model: PathLike | None = None,
    device: str | None = None,
    extrapolate: bool = False,
) -> Result:
    """Predict the fields on a part, given as a path or a PyVista data set.

    `model` is a bundled model's name or a model file. Outside its training range the answer is an
    `OutOfRangeError`, unless `extrapolate` is set.

    >>> import eqgino_surrogate as eq, pyvista as pv
    >>> result = eq.predict(pv.Cube(), eq.Wind((20, 0, 0)), units="m")
    >>> 0.9 < result.summary["drag_coefficient"] < 1.3
    True
    """
    where = pick_device(device)
    mesh, problem = pose(geometry, condition, units)
    name = model or problem.bundled_model
    trained = load_model(name, where)
    card = trained.card
    if card.physics != problem.physics:
        raise InputError(f"The model {name} predicts for {card.physics}, not for {problem.physics}.")
    doubts = problem.doubts() + [
        f"the {number} is {problem.numbers[number]:.3g}, and the model learned from {low:.2g} to {high:.2g}"
        for number, (low, high) in card.ranges.items()
        if not low <= problem.numbers[number] <= high
    ]
    if doubts and not extrapolate:
        raise OutOfRangeError(
            f"Out of range: {'; '.join(doubts)}. Check the units ({problem.unit}), use solve, "
            "or set extrapolate (--extrapolate in the shell)."
        )
    if not trained.network.config.first_guess:  # nothing then makes the answer linear in the load
        problem = problem.alone()
    key = problem.part, problem.key, trained
    response = _responses.get(key, lambda: Response(problem, surrogate(trained, problem, where)))
    trust = {"expected_error": None if doubts else card.expected_error, "extrapolated": bool(doubts)}
    return Result(mesh, problem, response, {"model": str(name), **trust}, doubts)


@torch.inference_mode()
def surrogate(model: Model, problem: Problem, device: torch.device) -> Field:
    """Encode the part once, and return the function that decodes at any points."""
    network = model.network
    frame, describe, sheet = problem.inputs(network.config, device)
    latent = network.encode(sheet.points, describe(sheet.points, sheet.normals).features, sheet.areas)

    @torch.inference_mode()
    def field(points: NDArray, normals: NDArray) -> Fields:
        local = tensor(frame.to_local(points), device), tensor(normals @ frame.axes.T, device)
        chunks = zip(*(values.split(CHUNK[device.type]) for values in local), strict=True)
        parts = [describe(*chunk).fields(network, latent) for chunk in chunks]
        return {name: np.asarray(torch.cat([part[name] for part in parts]).cpu()) for name in parts[0]}

    return field
