"""Progress on standard error, which leaves standard output to results."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn


@contextmanager
def progress_bar(title: str, total: int) -> Iterator[Callable[..., None]]:
    """A function to call after each step with a note, and how many are done if that is not one more.

    Logs get a line for each note instead of a bar.
    """
    console = Console(stderr=True)
    columns = title, BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    note = TextColumn("{task.description}", markup=False)
    with Progress(
        *columns, note, console=console, disable=not console.is_terminal, speed_estimate_period=900
    ) as bar:
        bar.add_task("", total=total)
        task = bar.tasks[0]

        def advance(text: str = "", done: float | None = None) -> None:
            bar.update(
                task.id, completed=task.completed + 1 if done is None else done, description=text or None
            )
            if text and not console.is_terminal:
                left = "" if task.time_remaining is None else f", {task.time_remaining / 60:.1f} min left"
                console.out(f"{title} {task.percentage:.0f}%{left}: {text}", highlight=False)

        yield advance
