"""A network's fields at any number of points, in bounded memory.

A dense mesh has many points to the smallest length that the network resolves. Where its surface is smooth,
the fields are worked out on a fine lattice and read from there; at edges, creases and thin walls, at each point.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from .geometry.frame import Frame
from .geometry.lattice import Lattice, gathered
from .learning.device import BLOCKS
from .problem import Fields, tensor
from .threads import in_blocks

T = TypeVar("T")
DENSE = 200_000  # points, and how many of them find the lattice's nodes
LATTICE = Lattice((164, 164, 164), 0.0125)
SMOOTH = 0.01  # the largest gap between a point's normal and the lattice's


@dataclass(frozen=True)
class Decoder:
    """A `Field`, given the network's answer for `(n, 3)` points and normals in the frame."""

    answer: Callable[[Tensor, Tensor], dict[str, Tensor]]
    frame: Frame
    device: torch.device

    def __call__(self, points: NDArray, normals: NDArray) -> Fields:
        """The fields at `(n, 3)` points with these normals, in the user's axes."""
        chunk, block = BLOCKS[self.device.type]
        stride = slice(None, None, len(points) // DENSE + 1)
        table = self._table(*self._local(points[stride], normals[stride])) if len(points) > DENSE else None

        @torch.inference_mode()
        def decode(rows: slice) -> tuple[slice, Fields]:
            local = self._local(points[rows], normals[rows])
            found = self._read(*table, *local) if table else self.answer(*local)
            return rows, {name: np.asarray(values.cpu()) for name, values in found.items()}

        fields: Fields = {}
        for rows, part in self._blocks(decode, len(points), block if table else chunk):
            for name, values in part.items():
                if name not in fields:
                    fields[name] = np.empty((len(points), *values.shape[1:]), values.dtype)
                fields[name][rows] = values
        return fields

    def _blocks(self, work: Callable[[slice], T], count: int, most: int) -> Iterator[T]:
        """Equal blocks, two at least on a CPU so that no core idles. A GPU's memory holds one at a time."""
        cpu = self.device.type == "cpu"
        blocks = (1 + cpu) * math.ceil(max(count, 1) / most / (1 + cpu))
        return in_blocks(work, count, max(math.ceil(count / blocks), 1024), threaded=cpu)

    def _local(self, points: NDArray, normals: NDArray) -> tuple[Tensor, Tensor]:
        """Points are centred in double precision, since a part may lie far from the origin."""
        axes = tensor(self.frame.axes, self.device)
        offsets = tensor(np.subtract(points, self.frame.centre, order="F").T, self.device)
        return (axes / self.frame.radius @ offsets).T, (axes @ tensor(normals.T, self.device)).T

    @torch.inference_mode()
    def _table(self, points: Tensor, normals: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        """Each node's row, and in the rows the normal, a 1 and the fields of the surface nearest to it.

        Row 0, all zeros, is that of the nodes that no point is near.
        """
        nodes, weights = LATTICE.corners(points.T)
        used = torch.zeros(LATTICE.size, dtype=torch.bool, device=self.device).index_fill_(
            0, nodes.flatten().long(), True
        )
        numbers = used.nonzero()[:, 0]
        rows = nodes.new_zeros(LATTICE.size).index_copy_(
            0, numbers, torch.arange(1, len(numbers) + 1).to(nodes)
        )
        values = torch.cat([points, normals, torch.ones_like(points[:, :1])], 1)
        sums = gathered(rows[nodes] - 1, weights + 1e-4, values, len(numbers))
        middles, normals, places = sums[:, :3] / sums[:, 6:], normalize(sums[:, 3:6]), LATTICE.places(numbers)
        places -= ((places - middles) * normals).sum(1, keepdim=True) * normals

        @torch.inference_mode()
        def answer(part: slice) -> dict[str, Tensor]:
            own = torch.nn.functional.pad(normals[part], (0, 1), value=1.0)
            return {"": own} | self.answer(places[part], normals[part])

        parts = list(self._blocks(answer, len(places), BLOCKS[self.device.type][0]))
        return rows, {
            name: torch.cat([torch.zeros_like(first[:1]), *(part[name] for part in parts)])
            for name, first in parts[0].items()
        }

    def _read(
        self, rows: Tensor, table: dict[str, Tensor], points: Tensor, normals: Tensor
    ) -> dict[str, Tensor]:
        nodes, weights = LATTICE.corners(points.T)
        nodes = rows.index_select(0, nodes.flatten()).view_as(nodes)
        found = {
            name: embedding_bag(nodes, values.flatten(1), mode="sum", per_sample_weights=weights).view(
                -1, *values.shape[1:]
            )
            for name, values in table.items()
        }
        own = found.pop("").T
        rough = (((own[:3] - normals.T).square().sum(0) > SMOOTH**2) | (own[3] < 0.999)).nonzero()[:, 0]
        for some in rough.split(BLOCKS[self.device.type][0]) if len(rough) else ():
            for name, values in self.answer(points[some], normals[some]).items():
                found[name][some] = values
        return found
