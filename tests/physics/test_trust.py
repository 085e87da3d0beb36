"""Bounds on the error, and refusals."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import LOAD, WIND, box

import eqgino_surrogate as eq
from eqgino_surrogate.learning.trust import upper_bound
from eqgino_surrogate.shapes.primitives import block, rod, to_mesh, union

FINS = to_mesh(
    union(
        block((0.1, 1, 1)),
        *(block((1, 1, 0.012)).translate((0.5, 0, z)) for z in np.arange(-0.48, 0.5, 0.024)),
    )
)
TUBE = (rod(1, 0.15) - rod(2, 0.11) - block((0.3, 0.004, 2)).translate((0.15, 0, 0))).rotate((0, 90, 0))


def test_a_result_says_how_far_to_trust_it(van):
    result = eq.predict(van, WIND)
    summary = result.summary
    assert 0.1 < summary["expected_error"] < 0.5 and not summary["extrapolated"]
    low, high = summary["intervals"]["drag"]
    assert low < summary["drag"] < high
    local = np.linalg.norm(result.mesh["uncertainty"]) / np.linalg.norm(result.mesh["pressure"])
    assert local == pytest.approx(summary["expected_error"], rel=0.3)


@pytest.mark.parametrize(
    ("part", "condition", "cause"),
    [
        (box(0.002, 0.001, 0.001), WIND, "Reynolds number"),
        (box(1, 1, 1), eq.Wind((200, 0, 0)), "Mach number"),
        (FINS, WIND, "narrow gaps"),
        (box(1, 0.5, 0.002), LOAD, "wall thickness"),
        (to_mesh(TUBE.translate((0.5, 0, 0))), LOAD, "slit"),
        (box(1, 0.2, 0.2), replace(LOAD, material=eq.Material(1e7, 0.499)), "Poisson"),
    ],
)
def test_out_of_range_is_refused_by_name_unless_asked_for(part, condition, cause):
    with pytest.raises(eq.OutOfRangeError, match=f"{cause}.*solve.*fine-tune.*extrapolate"):
        eq.predict(part, condition, "m")
    result = eq.predict(part, condition, "m", extrapolate=True)
    assert result.summary["extrapolated"] and "EXTRAPOLATED" in eq.trust(result.summary)
    assert '"extrapolated": true' in result.mesh.field_data["summary"][0]
    with pytest.raises(eq.OutOfRangeError):  # the answer that is now cached must not slip through
        eq.predict(part, condition, "m")


@pytest.mark.parametrize("count", [1, 3, 9, 60])
def test_the_bound_holds_nine_times_in_ten(count):
    draws = np.random.default_rng(0).lognormal(0, 0.35, (3000, count + 1))
    assert 0.87 < np.mean([row[-1] <= upper_bound(row[:-1]) for row in draws]) < 0.98
