"""Progress on standard error, which leaves standard output to results."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn


@contextmanager
def progress_bar(title: str, total: int) -> Iterator[Callable[[str], None]]:
    """A function to call with a note after each step. Logs get a line for each note instead of a bar."""
    console = Console(stderr=True)
    columns = title, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    note = TextColumn("{task.description}", markup=False)
    with Progress(
        *columns, note, console=console, disable=not console.is_terminal, speed_estimate_period=900
    ) as bar:
        task = bar.add_task("", total=total)

        def advance(text: str) -> None:
            bar.update(task, advance=1, description=text)
            if text and not console.is_terminal:
                console.out(f"{title} {bar.tasks[0].completed:.0f}/{total}: {text}")

        yield advance
