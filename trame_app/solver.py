"""The real solver, in a process of its own so that it can be cancelled."""

import asyncio
import contextlib
import json
import os
import signal
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import eqgino_surrogate as eq

running: set[int] = set()


async def solve(case: Any, folder: Path, report: Callable[[str], None]) -> tuple[Any, dict[str, Any]]:
    """The solution on the same points as a prediction's `surface`, and its summary."""
    with tempfile.TemporaryDirectory(dir=folder, prefix="solve-", ignore_cleanup_errors=True) as scratch:
        pipe, target = asyncio.subprocess.PIPE, Path(scratch, "solved.vtp")
        command = sys.executable, "-P", "-m", __name__, case.to_json(), str(target)
        process = await asyncio.create_subprocess_exec(
            *command, stdout=pipe, stderr=pipe, start_new_session=True, env=os.environ | {"TMPDIR": scratch}
        )
        running.add(process.pid)
        try:
            assert process.stdout and process.stderr
            errors = asyncio.create_task(process.stderr.read())
            async for line in process.stdout:
                report(line.decode(errors="replace").strip())
            if await process.wait():
                raise eq.SolverError(
                    ((await errors).decode(errors="replace").strip() or "The solver crashed.").splitlines()[
                        -1
                    ]
                )
        finally:
            stop(process.pid)
        surface = eq.read(target)
    return surface, json.loads(surface.field_data["summary"][0])


def stop(pid: int) -> None:
    """End a run, with the programs that it started."""
    running.discard(pid)
    with contextlib.suppress(OSError):
        os.killpg(pid, signal.SIGKILL) if os.name == "posix" else os.kill(pid, signal.SIGTERM)


if __name__ == "__main__":
    import logging

    logging.basicConfig(stream=sys.stdout, format="%(message)s")
    logging.getLogger("eqgino_surrogate").setLevel(logging.INFO)
    asked = eq.Case.from_json(sys.argv[1], "The case")
    try:
        eq.solve(asked.geometry or "", asked.condition, asked.units).surface.save(sys.argv[2])
    except (eq.InputError, eq.SolverError) as error:
        sys.exit(str(error).replace(str(asked.geometry), "The part"))
