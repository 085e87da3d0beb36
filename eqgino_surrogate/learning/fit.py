"""The training loop, on prepared cases. It needs no VTK."""

import hashlib
import logging
import math
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lightning
import torch
from lightning.pytorch.loggers import CSVLogger, TensorBoardLogger
from torch import Tensor
from torch.utils.data import DataLoader

from ..errors import InputError
from ..network import EqGINO
from .checkpoint import Standing, load_checkpoint, save_checkpoint, unfinished_format_1
from .lessons import Lessons
from .optimizer import Optimizer
from .sample import DOUBT, Case, Sample, mapped, relative_error, von_mises
from .task import STANDARD

MINOR_FIELD_WEIGHT = 0.5
FORCE_WEIGHT = 0.5
WARM_UP = 0.03
LOGGERS = {"csv": CSVLogger, "tensorboard": TensorBoardLogger}

Report = Callable[[float, str], None]  # after each step: the share done, and a note at the end of an epoch


@dataclass(frozen=True)
class Plan:
    """How to train. The run ends with its epochs or its minutes, whichever come first."""

    epochs: int | None = 50
    minutes: float | None = None
    seed: int = 0
    learning_rate: float = 2e-3
    weight_decay: float = 0.05
    devices: int = 1  # GPUs, or CPU processes, on each node
    nodes: int = 1
    precision: str | None = None  # Lightning's name; by default bf16-mixed on a GPU
    log: str = "csv"
    batch: int = 1  # cases in a step

    def __post_init__(self) -> None:
        sizes = [size for size in (self.epochs, self.minutes) if size is not None]
        if not sizes or not all(
            0 < size < math.inf for size in (*sizes, self.learning_rate, self.devices, self.nodes, self.batch)
        ):
            raise InputError(
                "The epochs, minutes, learning rate, batch, devices and nodes must each be above zero."
            )
        if self.seed < 0:
            raise InputError(f"The seed must be 0 or more, not {self.seed}.")
        if self.precision not in (None, "32-true", "bf16-mixed"):
            raise InputError(f"There is no precision {self.precision!r}. Use 32-true or bf16-mixed.")
        if self.log not in LOGGERS:
            raise InputError(f"There is no log {self.log!r}. Use {' or '.join(LOGGERS)}.")


def learning_rate_at(done: float, peak: float) -> float:
    """A short rise, then a straight fall to zero as `done` reaches 1."""
    return peak * max(min(done / WARM_UP, 1 - done), 0)


class Learner(lightning.LightningModule):
    """Minimises Eq. 15, and learns the size of what error is left."""

    def __init__(
        self,
        network: EqGINO,
        cases: Sequence[Case],
        plan: Plan,
        standing: Standing,
        checkpoint: Path,
        report: Report,
    ) -> None:
        super().__init__()
        self.network, self.cases, self.plan = network, cases, plan
        self.standing, self.checkpoint, self.report = standing, checkpoint, report
        self.best: dict[str, Tensor] = {}
        self.optimizer = Optimizer(network, plan.learning_rate, plan.weight_decay)

    def configure_optimizers(self) -> Any:
        return self.optimizer

    def train_dataloader(self) -> Any:
        lessons = Lessons(self.cases, self.network.config.frame, self.device)
        return DataLoader(lessons, self.plan.batch, shuffle=True, collate_fn=lessons.draw)

    def transfer_batch_to_device(self, sample: Sample, device: torch.device, _index: int) -> Sample:
        return mapped(lambda tensor: tensor.to(device), sample)

    def on_train_epoch_start(self) -> None:
        self.started = time.monotonic() - self.standing.seconds

    def on_train_batch_start(self, _sample: Sample, index: int) -> int | None:
        standing, plan = self.standing, self.plan
        standing.seconds = time.monotonic() - self.started
        if plan.minutes:  # every process must follow one clock
            standing.seconds = self.trainer.strategy.broadcast(standing.seconds)
        epochs = standing.epochs + (index + 0.5) / self.trainer.num_training_batches
        done = max(epochs / (plan.epochs or math.inf), standing.seconds / 60 / (plan.minutes or math.inf))
        standing.progress = min(done, 1)
        self.optimizer.param_groups[0]["lr"] = learning_rate_at(done, plan.learning_rate)
        self.report(standing.progress, "")
        self.trainer.should_stop = done >= 1
        return None

    def training_step(self, sample: Sample) -> Tensor:
        fields = sample.predict(self.network)
        name, truth = next(iter(sample.targets.items()))
        scales = dict(
            zip(sample.queries.bases, self.network.output_scale.split(sample.queries.sizes), strict=True)
        )
        main, *others = (
            relative_error(fields[name], truth).mean()
            if name in STANDARD
            # A field such as a temperature has an arbitrary zero, so its error counts against its spread.
            else (fields[name] - truth).norm() / (truth.numel() ** 0.5 * scales[name][0].clamp_min(1e-30))
            for name, truth in sample.targets.items()
        )
        if "stress" in sample.targets:  # engineers read von Mises, and it is the harder of the two
            others.append(
                relative_error(
                    von_mises(fields["stress"].float()), von_mises(sample.targets["stress"])
                ).mean()
            )
        if name == "pressure":  # a small error of one sign over a whole face is a large one in the force
            pushes = ((fields[name] - truth)[..., 0] * sample.weights[..., None] * sample.normals).sum(1)
            size = (truth[..., 0, 0].abs() * sample.weights).sum(1).clamp_min(1e-30)
            others.append(FORCE_WEIGHT / MINOR_FIELD_WEIGHT * (pushes.norm(dim=1) / size).mean())
        misses = (fields[name].detach() - truth).square().sum((2, 3))
        variance = (fields[DOUBT].flatten(1) * sample.doubt_unit[:, None]).square()
        surprise = (misses / variance + variance.log()).mean() / 2  # a Gaussian's negative log-likelihood
        self.log("training_error", main, on_step=False, on_epoch=True, batch_size=1, sync_dist=True)
        return main + MINOR_FIELD_WEIGHT * sum(others) + surprise

    def on_before_optimizer_step(self, _optimizer: Any) -> None:
        torch.nn.utils.clip_grad_norm_(self.network.doubt.parameters(), 3.0)

    def validation_step(self, sample: Sample) -> None:
        name, truth = next(iter(sample.targets.items()))
        error = relative_error(sample.predict(self.network)[name], truth)
        self.log("validation_error", error, batch_size=1, sync_dist=True)

    def on_train_epoch_end(self) -> None:
        errors = {name: value.item() for name, value in self.trainer.callback_metrics.items()}
        if not all(map(math.isfinite, errors.values())):
            raise InputError("Training diverged. Check the cases' units, or lower the learning rate.")
        standing, checked = self.standing, errors.get("validation_error")
        standing.epochs, standing.seconds = standing.epochs + 1, time.monotonic() - self.started
        if standing.epochs == self.plan.epochs:
            standing.progress = 1
        if checked is None or standing.best_error is None or checked <= standing.best_error:
            standing.best_error = checked
            self.best = {name: value.cpu().clone() for name, value in self.network.state_dict().items()}
        if self.trainer.is_global_zero:
            save_checkpoint(self.checkpoint, standing, self.network, self.best, self.optimizer)
            notes = (f"{name.replace('_', ' ')} {value:.3f}" for name, value in sorted(errors.items()))
            self.report(standing.progress, f"epoch {standing.epochs}, {', '.join(notes)}")


def fit(
    network: EqGINO,
    learn: Sequence[Case],
    validate: Sequence[Case],
    plan: Plan,
    device: torch.device,
    folder: Path,
    report: Report = lambda *_: None,
) -> Standing | None:
    """Train a network in place, and leave it on the CPU at its best. Logs and the checkpoint go in `folder`.

    A run with the same network, cases and plan goes on from its checkpoint. Of several processes,
    only the first returns a standing.
    """
    digest = hashlib.sha256(
        repr((plan, [[case.path.name for case in cases] for cases in (learn, validate)])).encode()
    )
    for value in network.state_dict().values():
        digest.update(value.numpy().tobytes())
    run = digest.hexdigest()[:12]
    learner = Learner(network, learn, plan, Standing(run), folder / f"checkpoint-{run}.safetensors", report)
    earlier = unfinished_format_1(folder)
    if earlier and not _began_as(network, load_checkpoint(earlier)[1]["network"]):
        earlier = None
    if last := learner.checkpoint if learner.checkpoint.exists() else earlier:
        learner.standing, states = load_checkpoint(last)
        network.load_state_dict(states.pop("network"))
        learner.best = states.pop("best")
        moments = {int(number): state for number, state in states.items()}
        learner.optimizer.load_state_dict(learner.optimizer.state_dict() | {"state": moments})
    torch.manual_seed(plan.seed + 7919 * learner.standing.epochs)

    for name in ("lightning.pytorch", "lightning.fabric", "lightning.pytorch.utilities.rank_zero"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")  # advice on workers and loggers
        precision: Any = plan.precision or ("bf16-mixed" if device.type == "cuda" else "32-true")
        trainer = lightning.Trainer(
            accelerator=device.type,
            devices=plan.devices if device.index is None else [device.index],
            num_nodes=plan.nodes,
            strategy="ddp" if plan.devices * plan.nodes > 1 else "auto",
            precision=precision,
            max_epochs=max(plan.epochs - learner.standing.epochs, 0) if plan.epochs else -1,
            logger=LOGGERS[plan.log](folder, name="logs"),
            num_sanity_val_steps=0,
            enable_checkpointing=False,
            enable_model_summary=False,
            enable_progress_bar=False,
        )
        if learner.standing.progress < 1:
            checks: Any = DataLoader(validate, batch_size=None, collate_fn=Case.sample) if validate else None  # type: ignore[arg-type]
            trainer.fit(learner, val_dataloaders=checks)
    network.cpu().eval().load_state_dict(learner.best)
    if earlier and trainer.is_global_zero:
        earlier.unlink()  # the finished run has taken its place
    return learner.standing if trainer.is_global_zero else None


def _began_as(network: EqGINO, state: dict[str, Tensor]) -> bool:
    """Whether a stored network has this one's sizes, and was scaled for the same cases."""
    shapes = [{name: value.shape for name, value in side.items()} for side in (state, network.state_dict())]
    if shapes[0] != shapes[1]:
        return False
    return bool(((state["feature_mean"] - network.feature_mean).abs() < 0.02 * network.feature_scale).all())
