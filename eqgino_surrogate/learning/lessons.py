"""What each step of training sees."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import Dataset

from .sample import Case, Sample, combined, mapped

POINTS_PER_STEP = 1536


class Lessons(Dataset[Sample]):
    """Whole cases, from which `draw` makes a step. They stay on a GPU if they fill under half of it."""

    def __init__(self, cases: Sequence[Case], roll: bool, device: torch.device) -> None:
        self.cases, self.roll, self.device = cases, roll, device
        size = sum(path.stat().st_size for path in {case.path for case in cases})
        self.keep = device.type == "cuda" and size < torch.cuda.mem_get_info(device)[0] / 2
        self.kept: dict[object, Sample] = {}

    def __len__(self) -> int:
        return len(self.cases)

    def __getitem__(self, index: int) -> Sample:
        case = self.cases[index]
        sample = self.kept.get(case.path) or mapped(lambda tensor: tensor.to(self.device), case.sample())
        if self.keep:
            self.kept[case.path] = sample
        return sample

    def draw(self, samples: list[Sample]) -> Sample:
        """Stack cases, each with a fresh draw of points and a fresh roll about the frame's x axis.

        Features do not change with the roll, so it costs nothing. It teaches the network that where the
        frame's second axis happens to fall does not matter.
        """
        sizes = [len(sample.weights) for sample in samples]
        turns = torch.arange(min(POINTS_PER_STEP, max(sizes)))
        rows = torch.stack([torch.randperm(size)[turns % size] for size in sizes]).to(self.device)
        cases = torch.arange(len(samples), device=self.device)[:, None]
        whole: Sample = combined(_stacked, samples)
        names = ("queries", "targets", "normals", "weights")
        drawn = mapped(lambda tensor: tensor[cases, rows], {name: getattr(whole, name) for name in names})
        step = replace(whole, **drawn)
        if self.roll:
            turn = torch.polar(
                *torch.stack([torch.ones(len(sizes), 1), 2 * torch.pi * torch.rand(len(sizes), 1)])
            )
            turn = turn.to(self.device)
            step.points, step.queries.points = (
                _rolled(at, turn) for at in (step.points, step.queries.points)
            )
        return step


def _stacked(tensors: list[Tensor]) -> Tensor:
    """Shorter ones are filled up with zeros: patches of no area, and points that are never drawn."""
    if len(tensors) == 1:
        return tensors[0][None]
    return (
        torch.stack(tensors)
        if len({t.shape for t in tensors}) == 1
        else pad_sequence(tensors, batch_first=True)
    )


def _rolled(points: Tensor, turn: Tensor) -> Tensor:
    across = torch.complex(points[..., 1], points[..., 2]) * turn
    return torch.cat([points[..., :1], torch.view_as_real(across)], -1)
