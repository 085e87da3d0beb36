"""One engineer's work: the open designs, the newest question, and its answer.

Computing happens in threads, so the page stays live. While one answer is being worked out, further
changes only mark the session as stale; the next round takes the newest values.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import eqgino_surrogate as eq

from . import display, inputs, solver, studies
from .inputs import BUNDLED, LOOK, QUESTION, Design
from .scene import Panel, Shape
from .uploads import CASE_TYPE, MODEL_TYPE, Uploads

VIEWS = 3
VIEW_KEYS = ("points", "normals", "polys", "colours", "regions", "lines", "info")
# The rest of the page's state, before the first answer.
SHOWN: dict[str, Any] = dict.fromkeys(("legend", "sweep", "probe", "worst", "refused"))
SHOWN |= dict.fromkeys(("views", "answers", "framed"), 0) | dict.fromkeys(("message", "solving", "scale"), "")
SHOWN |= {"designs": [], "fields": [], "vector": ["", "", ""], "busy": True, "tool": "probe"}
BRACKET = [("fixed", "faces:11,12,13,14"), ("loaded", "faces:23")]


class Session:
    """Its public methods are what the page can call."""

    def __init__(
        self, server: Any, file: str, units: str | None, models: list[str], device: str | None
    ) -> None:
        self.state, self.device, self.uploads = server.state, device, Uploads()
        self.models = {Path(path).name: Path(path) for path in models}
        self.designs: list[Design] = []
        self.panels: list[Panel] = []
        self.results: list[tuple[Any, Any]] = []  # each design's case and result
        self.shapes: dict[Design, Shape] = {}
        self.tasks: dict[str, asyncio.Task] = {}
        self.swept: list[dict[str, Any]] = []
        self.stale, self.refused = {"answer": False, "picture": False}, False
        self.swept_from: object = None
        self.last_picked: Design | None = None
        self.state.update(deepcopy(QUESTION | LOOK | SHOWN) | {"models": [BUNDLED, *self.models]})
        self.state.update({f"view{number}_{key}": None for number in range(VIEWS) for key in VIEW_KEYS})
        self.state.change(*QUESTION)(self._asked)
        self.state.change(*LOOK.keys() - {"limits"})(self._looked)
        # While the range is not locked, it is the picture that sets it.
        self.state.change("limits")(lambda locked, **_: self._looked() if locked else None)
        server.controller.on_server_ready.add(
            lambda **_: self._spawn("open", self._open(Path(file), Path(file).name, 0, units))
        )

    def close(self) -> None:
        """Stop the solver and remove the uploads."""
        for pid in list(solver.running):
            solver.stop(pid)
        self.uploads.close()

    def example(self, name: str) -> None:
        """Open a bundled part."""
        self._spawn("open", self._open(eq.example(name), eq.example(name).name, 0))

    def begin_upload(self, name: str, size: int) -> bool:
        """Whether the page may send this file."""
        self.uploads.begin(name, size)
        return True

    async def upload(self, piece: bytes, slot: int) -> bool:
        """Take the next piece of a part, a model or a case. `slot` 1 is the design to compare with."""
        if self.uploads.add(piece):
            path, name = self.uploads.path, self.uploads.name
            if path.suffix == MODEL_TYPE:
                self.models[name] = path
                self._set(models=[BUNDLED, *self.models], model=name)
                self._asked()
            elif path.suffix == CASE_TYPE:
                self._take_case(path, name)
            else:
                self._spawn("open", self._open(path, name, int(bool(slot))))
        return True

    def close_second(self) -> None:
        """Stop comparing."""
        del self.designs[1:]
        self._asked()

    def set_unit(self, slot: int, unit: str) -> None:
        """Correct a design's length unit."""
        if unit in eq.METRES and not self.designs[slot].own_unit:
            self.designs[slot].unit = unit
            self._asked()

    def aim(self, vector: list[Any], with_size: bool = False) -> None:
        """Point the wind or the force along a typed or dragged vector."""
        if inputs.over_ground(self.state):
            vector = [*vector[:2], 0]
        yaw, pitch, size = inputs.angles(vector)
        sized = (
            {"speed" if self.state.physics == "wind" else "force": size, "vector": vector}
            if with_size
            else {}
        )
        self._set(
            **({"yaw": yaw, "pitch": pitch} if with_size else {"yaw": round(yaw), "pitch": round(pitch)}),
            **sized,
        )

    async def click(self, view: int, start: list[float], end: list[float]) -> None:
        """Probe the field where a ray meets the part, or hold or load the face there."""
        panel, tool = self.panels[view], self.state.tool if self.state.physics == "load" else "probe"
        assert panel.drawn is not None
        hit = await asyncio.to_thread(
            panel.shape.hit, panel.drawn, np.array(start, float), np.array(end, float)
        )
        if hit and tool in ("fixed", "loaded"):
            panel.design.picks.append(
                (tool, await asyncio.to_thread(eq.region_at, panel.design.mesh, hit[1]))
            )
            self.last_picked = panel.design
            self._asked()
        else:
            self._set(probe=hit and {"view": view, "row": hit[0]})
            self._looked()

    def undo(self, everything: bool = False) -> None:
        """Take back the last pick, or all."""
        for design in sorted(self.designs, key=lambda design: design is not self.last_picked):
            had = len(design.picks)
            del design.picks[0 if everything else -1 :]
            if had and not everything:
                break
        self._asked()

    def start_sweep(self) -> None:
        """Turn the wind or the force all the way round."""
        self._spawn("sweep", self._sweep())

    def toggle_check(self) -> None:
        """Start the solver, cancel it, or go back from its result."""
        if self.state.solving:
            self.tasks["check"].cancel()
        elif len(self.panels) > len(self.designs):
            self._asked()
        elif self.results and self.results[0][0]:
            self._spawn("check", self._check())

    async def download(self, kind: str) -> dict[str, Any]:
        """The name and bytes of the first design's `vtp`, `csv` or `json`."""
        (case, result), design = self.results[0], self.designs[0]
        if result is None:
            raise eq.InputError("There is no result to download yet.")

        def data() -> bytes:
            if kind == "json":
                return (
                    replace(case, geometry=design.name, model=case.model and self.state.model)
                    .to_json()
                    .encode()
                )
            if kind == "csv":
                rows = [
                    {"design": d.name, **eq.row_of(r.summary)}
                    for d, (_, r) in zip(self.designs, self.results, strict=False)
                    if r
                ]
                return eq.csv_text([{"design": design.name, **row} for row in self.swept] or rows).encode(
                    "utf-8-sig"
                )
            result.save(path := self.uploads.folder / "result.vtp")
            content = path.read_bytes()
            path.unlink()
            return content

        ending = {"json": "case.json", "csv": "summary.csv"}.get(kind, "result.vtp")
        return {"name": f"{Path(design.name).stem}-{ending}", "data": await asyncio.to_thread(data)}

    def guarded(self, call: Callable[..., Any]) -> Callable[..., Coroutine]:
        """A method whose errors reach the page as a message."""

        async def run(*arguments: Any) -> Any:
            try:
                answer = call(*arguments)
                return await answer if asyncio.iscoroutine(answer) else answer
            except (eq.InputError, eq.SolverError) as error:
                self._set(message=self._public(error))
            except Exception:
                logging.exception("The app failed")
                self._set(message="That failed unexpectedly. The server's output has the details.")
            return None

        return run

    async def _open(self, path: Path, name: str, slot: int, units: str | None = None) -> None:
        self._set(busy=True)
        try:
            design = await asyncio.to_thread(Design.open, path, name, units)
            self.designs[slot : slot + 1] = [design]
            if slot == 0:
                design.picks = list(BRACKET) if path == eq.example("bracket") else design.picks
                physics = (
                    "load" if design.picks else "wind" if path == eq.example("van") else self.state.physics
                )
                self._set(
                    physics=physics, turn=[0, 0, 0], tool="probe" if design.picks else "fixed", locked=False
                )
            self._set(message="", framed=self.state.framed + 1)
            self._asked()
        finally:
            self.uploads.keep([*self.models.values(), *(design.path for design in self.designs)])
            self._set(busy=any(self.stale.values()))

    def _take_case(self, path: Path, name: str) -> None:
        """Put a case's condition on the open part. The files that it names are not looked for."""
        try:
            case = eq.Case.load(path)
        except eq.InputError as error:
            raise eq.InputError(str(error).replace(str(path), name)) from error
        values, picks = inputs.values_of(case)
        if picks:
            self.designs[0].picks = picks
        model = Path(case.model).name if case.model else BUNDLED
        if model not in (*self.models, BUNDLED, "airflow", "stress"):
            self._set(message=f"{name} was made for the model {model}. Drop that on the page too.")
        self._set(**values, model=model if model in self.models else BUNDLED)
        self.set_unit(0, case.units or "")
        self._asked()

    def _asked(self, **_: Any) -> None:
        self.stale["answer"] = True
        self._looked()

    def _looked(self, **_: Any) -> None:
        self.stale["picture"] = True
        if self.designs and ("refresh" not in self.tasks or self.tasks["refresh"].done()):
            self._spawn("refresh", self._refresh())

    async def _refresh(self) -> None:
        slow = asyncio.get_running_loop().call_later(0.6, lambda: self._set(busy=True))
        try:
            while self.stale["picture"]:
                asked, self.stale = self.stale["answer"], {"answer": False, "picture": False}
                values = {key: deepcopy(self.state[key]) for key in (*QUESTION, *LOOK, "probe")}
                if asked:
                    self._outdate(values)
                    self._set(designs=[design.row() for design in self.designs])
                    await asyncio.to_thread(self._answer, values, list(self.designs))
                result = next((result for _, result in self.results if result), None)
                drawn = await asyncio.to_thread(display.state_of, self.panels, result, values)
                self._set(**drawn, answers=self.state.answers + 1, refused=self.refused)
        finally:
            slow.cancel()
            self._set(busy=False)

    def _outdate(self, values: dict[str, Any]) -> None:
        """Drop the solver's run, and a sweep that more than the yaw has moved from."""
        if "check" in self.tasks:
            self.tasks["check"].cancel()
        if "sweep" in self.tasks and self.swept_from != self._sweep_key(values):
            self.tasks["sweep"].cancel()
            self.swept = []
            self._set(sweep=None)

    def _answer(self, values: dict[str, Any], designs: list[Design]) -> None:
        results, panels, self.refused = [], [], False
        for design in designs:
            case = result = None
            try:
                case = inputs.case_of(values, design, self.models)
                result = case and eq.predict(
                    design.mesh, case.condition, **inputs.settings_of(case, self.device)
                )
                missing = "held" if not design.region("fixed") else "loaded"
                note = "" if case else f"Click the faces or holes where the part is {missing}."
            except eq.InputError as error:
                self.refused |= isinstance(error, eq.OutOfRangeError)
                note = self._public(error).replace("The mesh", design.name).split(" Then use solve")[0]
            surface = result.surface if result else eq.surface_of(design.mesh)
            if design not in self.shapes or self.shapes[design].count != surface.n_points:
                self.shapes[design] = Shape(surface)
            results.append((case, result))
            panels.append(
                Panel(
                    design,
                    self.shapes[design],
                    design.name,
                    result and surface,
                    result.summary if result else None,
                    note=note,
                )
            )
        self.results, self.panels, self.shapes = (
            results,
            panels,
            {design: self.shapes[design] for design in designs},
        )

    def _sweep_key(self, values: dict[str, Any]) -> object:
        return (
            [values[key] for key in QUESTION if key != "yaw"],
            self.designs[0],
            self.designs[0].unit,
            [*self.designs[0].picks],
        )

    async def _sweep(self) -> None:
        values, design = {key: deepcopy(self.state[key]) for key in QUESTION}, self.designs[0]
        self.swept, self.swept_from = [], self._sweep_key(values)
        for yaw in studies.YAWS:
            if not (case := inputs.case_of(values | {"yaw": yaw}, design, self.models)):
                raise eq.InputError("Pick where the part is held and loaded first.")
            try:
                settings = inputs.settings_of(case, self.device)
                row = eq.row_of(
                    await asyncio.to_thread(eq.summarise, design.mesh, case.condition, **settings)
                )
            except eq.OutOfRangeError as error:
                row = {"error": str(error)}
            self.swept.append({"yaw [deg]": yaw, **row})
            self._set(sweep=studies.plot_of(self.swept, values["physics"]))

    async def _check(self) -> None:
        (case, result), panel, began = self.results[0], self.panels[0], time.monotonic()
        self._set(solving="Starting the solver")
        try:
            surface, summary = await solver.solve(
                case,
                self.uploads.folder,
                lambda stage: self._set(solving=f"{stage} ({time.monotonic() - began:.0f} s in)"),
            )
        finally:
            self._set(solving="")
        self.panels = studies.checked(panel, result, surface, summary)
        if not result:
            self._set(field="pressure" if summary["physics"] == "wind" else "von_mises")
        self._looked()

    def _spawn(self, name: str, work: Coroutine) -> None:
        if name in self.tasks:
            self.tasks[name].cancel()
        self.tasks[name] = asyncio.create_task(self.guarded(lambda: work)())

    def _set(self, **changes: Any) -> None:
        with self.state:
            self.state.update(changes)

    def _public(self, error: Exception) -> str:
        """An error's text with the user's names in place of the server's paths."""
        text = str(error)
        for name, path in (*self.models.items(), *((design.name, design.path) for design in self.designs)):
            text = text.replace(str(path), name)
        return text
