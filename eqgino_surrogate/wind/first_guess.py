"""Two linear flows round the body, which the network corrects: one without a wake, one with.

The surface is a thin sheet that resists flow through it, f = -R n n.u, in a unit wind along +x.
The disturbance obeys (damping + convection d/dx - viscosity Laplacian) u = f - grad p, div u = 0,
which an FFT inverts. No panels are chosen, so the flows change smoothly with the shape, and thin
plates are no special case.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor

from ..geometry.lattice import Lattice


@dataclass(frozen=True)
class LinearFlow:
    """The terms of a flow's equation, in radii of the body, and the periodic box it is solved in."""

    lattice: Lattice
    resistance: float
    damping: float
    convection: float = 0.0
    viscosity: float = 0.0
    iterations: int = 10


# With damping alone the flow outside the sheet has no vorticity, so it is the potential flow.
POTENTIAL = LinearFlow(Lattice((48, 48, 48), 0.0625), resistance=12.0, damping=1.0)
# Oseen's flow has a wake and lift. Its damping fades the wake before the box repeats.
OSEEN = LinearFlow(Lattice((48, 32, 32), 0.1), resistance=12.0, damping=0.8, convection=1.0, viscosity=0.02)


def solve(
    flow: LinearFlow, points: Tensor, normals: Tensor, areas: Tensor, floor: float = -math.inf
) -> Tensor:
    """The field of velocity and pressure `(u, v, w, p)` for `(3, n)` patches with `(n,)` areas, above z = `floor`."""
    lattice = flow.lattice
    outer = (normals[:, None] * normals).flatten(0, 1) * (areas * flow.resistance / lattice.spacing**3)
    sheet = lattice.spread(points, outer.T.contiguous())
    # The ground is one more sheet. It fades away as it leaves the box.
    layers = (
        torch.arange(lattice.shape[2], device=points.device) - (lattice.shape[2] - 1) / 2
    ) * lattice.spacing
    sheet[..., 8] += (1 - (layers - floor).abs() / lattice.spacing).relu() * (
        2 * flow.resistance / lattice.spacing
    )
    sheet = sheet.flatten(0, 2)
    nodes = sheet[:, ::4].sum(1).nonzero()[:, 0]
    resistance = sheet[nodes].T.unflatten(0, (3, 3))
    unit_waves, to_velocity, to_pressure = _green(flow, points.device)
    box = points.new_zeros(3, len(sheet))

    def spectra(force: Tensor) -> tuple[Tensor, Tensor]:
        spectrum = torch.fft.rfftn(
            box.index_copy_(1, nodes, force).unflatten(1, lattice.shape), dim=(1, 2, 3)
        )
        along = (unit_waves * spectrum).sum(0)
        return spectrum.addcmul_(unit_waves, along, value=-1).mul_(to_velocity), along

    def residual(force: Tensor) -> Tensor:
        velocity = torch.fft.irfftn(spectra(force)[0], lattice.shape).flatten(1)[:, nodes]
        return force + (resistance * velocity).sum(1)

    velocity, along = spectra(_gmres(residual, -resistance[:, 0], flow.iterations))
    field = torch.fft.irfftn(torch.cat([velocity, (along * to_pressure)[None]]), lattice.shape)
    field[0] += 1
    return field.permute(1, 2, 3, 0).contiguous()


@cache
def _green(flow: LinearFlow, device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
    """Unit wave vectors, and the factors from a force's transverse and lengthwise parts."""
    (i, j, k), spacing = flow.lattice.shape, flow.lattice.spacing
    lines = torch.fft.fftfreq(i), torch.fft.fftfreq(j), torch.fft.rfftfreq(k)
    cycles = torch.stack(torch.meshgrid(*lines, indexing="ij")).to(device)
    waves = cycles * (2 * torch.pi / spacing)
    length = waves.norm(dim=0)
    # The window stops ringing, and removes the Nyquist modes, which have no mirror image.
    window = (1 - (2 * cycles).square().square()).square().prod(0) * (length > 0)
    length = length.clamp_min(1e-6)
    operator = flow.damping + 1j * flow.convection * waves[0] + flow.viscosity * length.square()
    return (waves / length).cfloat(), window / operator, -1j * window / length


def _gmres(apply: Callable[[Tensor], Tensor], right: Tensor, iterations: int) -> Tensor:
    """A fixed number of minimal-residual steps. Stopping at a tolerance would be a jump."""
    solution, residual = torch.zeros_like(right), right.clone()
    history: list[tuple[Tensor, Tensor]] = []
    direction = right
    for _ in range(iterations):
        image = apply(direction)
        for old_direction, old_image in history:
            overlap = (image * old_image).sum()
            direction, image = direction - overlap * old_direction, image - overlap * old_image
        size = image.norm().clamp_min(1e-20)
        direction, image = direction / size, image / size
        history.append((direction, image))
        step = (residual * image).sum()
        solution, residual = solution + step * direction, residual - step * image
        direction = image
    return solution
