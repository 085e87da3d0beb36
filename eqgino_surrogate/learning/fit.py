"""The training loop, on prepared samples. It needs no VTK."""

import logging
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import lightning
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from ..errors import InputError
from ..network import Config, EqGINO
from .sample import Sample

POINTS_PER_STEP = 1024
MINOR_FIELD_WEIGHT = 0.5

Report = Callable[[int, float, EqGINO], None]  # after each epoch: its number, its loss, the network


class Lessons(Dataset[Sample]):
    """Samples with a fresh draw of points each time, and a fresh roll about the frame's x axis.

    Features do not change with the roll, so it costs nothing. It teaches the network that where the
    frame's second axis happens to fall does not matter.
    """

    def __init__(self, samples: Sequence[Sample], roll: bool) -> None:
        self.samples, self.roll = samples, roll

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, index: int) -> Sample:
        sample = self.samples[index]
        rows = torch.randperm(len(sample.queries.points))[:POINTS_PER_STEP]
        queries, points = sample.queries.take(rows), sample.points
        if self.roll:
            angle = 2 * torch.pi * torch.rand(())
            turn = torch.tensor([[1, 0, 0], [0, angle.cos(), -angle.sin()], [0, angle.sin(), angle.cos()]])
            queries.points, points = queries.points @ turn, points @ turn
        targets = {name: values[rows] for name, values in sample.targets.items()}
        return replace(sample, points=points, queries=queries, targets=targets)


class Learner(lightning.LightningModule):
    """Minimises Eq. 15, one case a step."""

    def __init__(
        self, network: EqGINO, learning_rate: float, weight_decay: float, report: Report | None
    ) -> None:
        super().__init__()
        self.network, self.learning_rate, self.weight_decay, self.report = (
            network,
            learning_rate,
            weight_decay,
            report,
        )

    def training_step(self, sample: Sample) -> Tensor:
        main, *others = sample.errors(self.network).values()
        self.log("error", main, on_step=False, on_epoch=True, batch_size=1)
        return main + MINOR_FIELD_WEIGHT * sum(others)

    def on_train_epoch_end(self) -> None:
        error = self.trainer.callback_metrics["error"]
        if not error.isfinite():
            raise InputError("Training diverged. Check the cases' units, or lower the learning rate.")
        if self.report:
            self.report(self.current_epoch + 1, error.item(), self.network)

    def configure_optimizers(self) -> Any:
        optimizer = torch.optim.AdamW(
            self.parameters(), self.learning_rate, (0.9, 0.99), weight_decay=self.weight_decay, fused=True
        )
        steps = self.trainer.estimated_stepping_batches

        def share(step: int) -> float:
            return min((step + 1) / (0.03 * steps), 1 - step / steps)

        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, share)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}


def fit(
    samples: Sequence[Sample],
    config: Config,
    epochs: int,
    device: torch.device,
    seed: int = 0,
    learning_rate: float = 2e-3,
    weight_decay: float = 0.05,
    report: Report | None = None,
) -> EqGINO:
    """Train a new network. It comes back on the CPU."""
    torch.manual_seed(seed)
    network = EqGINO(config, samples[0].features.shape[1], samples[0].queries.outputs)
    features = torch.cat([sample.queries.features[:256] for sample in samples])
    network.feature_mean, network.feature_scale = features.mean(0), features.std(0).clamp_min(0.05)

    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")  # advice on workers and loggers
        trainer = lightning.Trainer(
            accelerator=device.type,
            devices=1 if device.index is None else [device.index],
            max_epochs=epochs,
            logger=False,
            enable_checkpointing=False,
            enable_model_summary=False,
            enable_progress_bar=False,
        )
        lessons = DataLoader(Lessons(samples, config.frame), batch_size=None, shuffle=True)
        trainer.fit(Learner(network, learning_rate, weight_decay, report), lessons)
    return network.cpu().eval()
