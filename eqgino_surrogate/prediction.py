"""Answer a problem with a trained model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyvista as pv
import torch

from .decoding import Decoder
from .errors import InputError, OutOfRangeError
from .files import PathLike
from .formats.read import Geometry
from .judgement import Judgement, out_of_range
from .learning.device import pick_device
from .learning.model import Model, load_model
from .physics import Condition, Wind, pose
from .problem import Field, Problem, Response
from .recent import Recent
from .result import Result, summary_of
from .threads import one_blas_thread
from .values import number

_responses: Recent[tuple[Response, float, list[str]]] = Recent(2)


@one_blas_thread
def predict(
    geometry: Geometry,
    condition: Condition,
    units: str | None = None,
    model: PathLike | None = None,
    device: str | None = None,
    extrapolate: bool = False,
    parameters: Mapping[str, float] | None = None,
) -> Result:
    """Predict the fields on a part, given as a path or a PyVista data set.

    `model` is a bundled model's name or a model file. Outside its training range the answer is an
    `OutOfRangeError`, unless `extrapolate` is set. A model that takes design `parameters` finds them
    here or in the part's field data.

    >>> import eqgino_surrogate as eq, pyvista as pv
    >>> result = eq.predict(pv.Cube(), eq.Wind((20, 0, 0)), units="m")
    >>> 0.9 < result.summary["drag_coefficient"] < 1.3
    True
    """
    mesh, problem, response, source, doubts, judgement = _asked(
        geometry, condition, units, model, device, extrapolate, parameters
    )
    return Result(mesh, problem, response, source, doubts, judgement=judgement)


@one_blas_thread
def summarise(geometry: Geometry, condition: Condition, **settings: Any) -> dict[str, Any]:
    """The summary of `predict` with the same settings. A wind's has no peaks, and so takes no time per point."""
    if not isinstance(condition, Wind):
        return predict(geometry, condition, **settings).summary
    return summary_of(*_asked(geometry, condition, **settings), {})


def _asked(
    geometry: Geometry,
    condition: Condition,
    units: str | None = None,
    model: PathLike | None = None,
    device: str | None = None,
    extrapolate: bool = False,
    parameters: Mapping[str, float] | None = None,
) -> tuple[pv.DataSet, Problem, Response, dict[str, Any], list[str], Judgement]:
    mesh, problem = pose(geometry, condition, units)
    problem, response, judgement, doubts = respond(mesh, problem, model, device, extrapolate, parameters)
    source = {
        "model": Path(model or problem.bundled_model).name,
        "expected_error": judgement.error,
        "extrapolated": bool(doubts),
    }
    return mesh, problem, response, source, doubts, judgement


def respond(
    mesh: pv.DataSet,
    problem: Problem,
    model: PathLike | None,
    device: str | None,
    extrapolate: bool,
    parameters: Mapping[str, float] | None,
) -> tuple[Problem, Response, Judgement, list[str]]:
    """A model's answer, with how far to trust it and any reasons not to."""
    where = pick_device(device)
    trained = load_model(model or problem.bundled_model, where)
    task = trained.card.task
    if task.physics != problem.physics:
        raise InputError(f"The model {model} predicts for {task.physics}, not for {problem.physics}.")
    problem.parameters = _parameters(task.parameters, mesh, parameters or {})
    if not task.superposes(trained.network.config):
        problem = problem.alone()

    def refuse(doubts: list[str]) -> list[str]:
        if doubts and not extrapolate:
            raise OutOfRangeError(
                f"Out of range: {'; '.join(doubts)}. Check the unit ({problem.unit}). Then use solve, fine-tune a "
                "model on such cases (train --start-from), or set extrapolate (--extrapolate) to see it anyway."
            )
        return doubts

    def answer() -> tuple[Response, float, list[str]]:
        known = out_of_range(problem, trained.card)
        refuse(problem.doubts() + known)  # before the work, too
        field, novelty = surrogate(trained, problem, where)
        return Response(problem, field, task.targets), novelty, known

    key = where, problem.part, problem.physics, problem.key, tuple(problem.parameters.items()), trained
    response, novelty, known = _responses.get(key, answer)
    problem.adopt(response.problem)
    judgement = Judgement(problem, response, trained.card, novelty)
    return problem, response, judgement, refuse(problem.doubts() + known + judgement.doubts)


def _parameters(names: tuple[str, ...], mesh: pv.DataSet, given: Mapping[str, float]) -> dict[str, float]:
    typed = {name.strip().lower(): value for name, value in given.items()}
    if unknown := typed.keys() - {name.lower() for name in names}:
        raise InputError(
            f"The model has no design parameter {min(unknown)}. It has {', '.join(names) or 'none'}."
        )
    known = {name.lower(): values[0] for name, values in mesh.field_data.items() if len(values)} | typed
    if missing := [name for name in names if name.lower() not in known]:
        raise InputError(
            f"The model needs the design parameter {missing[0]}, such as --parameter {missing[0]}=1."
        )
    return {name: number(known[name.lower()], f"design parameter {name}") for name in names}


@torch.inference_mode()
def surrogate(model: Model, problem: Problem, device: torch.device) -> tuple[Field, float]:
    """Encode the part once. Returns the function that decodes at any points, and how novel the shape is."""
    network = model.network
    frame, describe, sheet = problem.inputs(network.config, model.card.task, device)
    patches = describe(sheet.points, sheet.normals)
    latent = network.encode(patches.points, patches.features, sheet.areas)

    field = Decoder(lambda *where: describe(*where).fields(network, latent), frame, device)
    return field, network.novelty(network.portrait(patches.features, sheet.areas)).item()
