"""Predict a yaw or load sweep, a folder of designs, or both, with pvpython or pvbatch.

    pvpython sweep.py car.stl -o out --units m --wind 30,0,0 --angles 0,15,30
    pvpython sweep.py designs/ -o out --units mm --fixed bolts --loaded pin --force 0,0,1000

Each case gets a .vtp file and a picture, and all get a row in results.csv. A bad file does not stop
the rest, and a rerun skips what is done.
"""

import argparse
import csv
import inspect
import json
import math
import sys
from pathlib import Path
from typing import Any

vars(inspect).setdefault("getargspec", inspect.getfullargspec)  # for ParaView 5.11.0 on Python 3.11

from paraview import simple as pvs  # noqa: E402

PARTS = (".stl", ".obj", ".ply", ".vtk", ".vtp", ".vtu", ".vtm", ".step", ".stp", ".iges", ".igs")


def numbers(text: str) -> list[float]:
    """From `1,2,3`."""
    return [float(word) for word in text.split(",")]


def parse() -> argparse.Namespace:
    """The command line."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("designs", type=Path, help="a part, or a folder of them")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the folder for the results")
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--wind", type=numbers, help="X,Y,Z in m/s")
    what.add_argument("--force", type=numbers, help="X,Y,Z in N")
    what.add_argument("--case", type=Path, help="a case file")
    parser.add_argument("--moment", type=numbers, help="X,Y,Z in N m")
    parser.add_argument("--up", type=numbers, help="X,Y,Z, for lift and the ground")
    parser.add_argument("--clearance", type=float, help="metres down to a ground, square to up or z")
    for name in ("units", "fixed", "loaded", "material", "model"):
        parser.add_argument(f"--{name}", help="as in the filter's panel")
    parser.add_argument("--angles", type=numbers, default=[0.0], help="degrees to turn the wind or load by")
    parser.add_argument("--axis", type=numbers, default=[0.0, 0.0, 1.0], help="X,Y,Z to turn about")
    parser.add_argument("--extrapolate", action="store_true")
    parser.add_argument("--no-pictures", action="store_true", help="for machines that cannot draw")
    parser.add_argument("--plugin", type=Path, default=Path(__file__).parents[1] / "EqGINO.py")
    return parser.parse_args()


def properties(options: argparse.Namespace) -> dict[str, Any]:
    """The filter's settings."""
    names = ("units", "fixed", "loaded", "material", "model", "moment", "up", "clearance")
    settings = {name.title(): getattr(options, name) for name in names if getattr(options, name)}
    settings |= {"TurnAxis": options.axis, "Extrapolate": int(options.extrapolate)}
    settings |= {} if options.clearance is None else {"Ground": 1}
    if options.case:
        return settings | {"CaseFile": str(options.case)}
    physics, size = ("Wind", "Speed") if options.wind else ("Load", "Force")
    vector = options.wind or options.force
    return settings | {"Physics": physics, "Direction": vector, size: math.hypot(*vector)}


def replace_with(path: Path, write: Any) -> None:
    """Write under another name first, so that a kill leaves no half file."""
    scratch = path.with_name(f".writing{path.suffix}")
    write(scratch)
    scratch.replace(path)


def draw(predict: Any, path: Path) -> None:
    """The main field with its legend, the arrow, the main figures and how far to trust them."""
    view = pvs.CreateRenderView(ViewSize=[1200, 800], OrientationAxesVisibility=0)
    predict.RefineFaces = 1
    shown = pvs.Show(predict, view)
    shown.RescaleTransferFunctionToDataRange(False, True)
    shown.SetScalarBarVisibility(view, True)
    shown.LookupTable.ApplyPreset("Turbo", True)
    pvs.GetScalarBar(shown.LookupTable, view).Title = f"{shown.ColorArrayName[1]} (Pa)"
    pvs.Show(pvs.OutputPort(predict, 1), view, FontSize=16, Justification="Left")
    pvs.Show(pvs.OutputPort(predict, 2), view)
    view.CameraPosition, view.CameraFocalPoint, view.CameraViewUp = [-1, -1.4, 0.8], [0, 0, 0], [0, 0, 1]
    view.ResetCamera(True)
    replace_with(path, lambda scratch: pvs.SaveScreenshot(str(scratch), view))
    pvs.Delete(view)
    predict.RefineFaces = 0


def run(predict: Any, paths: list[Path]) -> dict[str, Any]:
    """Predict, write the mesh and any picture, and return the summary's row."""
    predict.UpdatePipeline()
    table = pvs.servermanager.Fetch(predict, idx=1)
    row = {table.GetColumnName(i): table.GetColumn(i).GetValue(0) for i in range(table.GetNumberOfColumns())}
    if row.pop("caption", None):
        whole = (
            pvs.MergeBlocks(Input=predict, MergePoints=0)
            if predict.GetDataInformation().IsCompositeDataSet()
            else predict
        )
        skin = pvs.ExtractSurface(Input=whole)
        replace_with(paths[0], lambda scratch: pvs.SaveData(str(scratch), skin))
        for proxy in (skin, whole):
            if proxy is not predict:
                pvs.Delete(proxy)
        for picture in paths[1:]:
            draw(predict, picture)
    return row


def sweep(file: Path, options: argparse.Namespace) -> list[dict[str, Any]]:
    """The rows of one design."""
    rows, settings = [], properties(options)
    made: list[Any] = []
    inputs = [Path(name) for name in (file, options.case, options.model) if name and Path(name).is_file()]
    for angle in options.angles:
        record = options.output / f"{file.name}@{angle:.10g}.json"
        paths = [record.with_suffix(suffix) for suffix in (".vtp", ".png")[: 2 - options.no_pictures]]
        key = repr((settings, [(path.stat().st_size, path.stat().st_mtime_ns) for path in inputs]))
        done = json.loads(record.read_bytes()) if all(path.exists() for path in (record, *paths)) else {}
        if done.get("key") != key:
            for suffix in (".json", ".vtp", ".png"):
                record.with_suffix(suffix).unlink(missing_ok=True)
            try:
                if not made:
                    cad = file.suffix.lower() in PARTS[-4:]
                    reader = pvs.EqGINOCADReader(FileName=str(file)) if cad else pvs.OpenDataFile(str(file))
                    if reader is None:
                        raise RuntimeError("ParaView cannot open it.")
                    made = [pvs.EqGINOPredict(Input=reader, **settings), reader]
                made[0].Turn = angle
                done = {"key": key, "row": run(made[0], paths)}
            except RuntimeError as error:
                done = {"row": {"error": str(error)}}
            if "error" not in done["row"]:
                replace_with(record, lambda scratch, done=done: scratch.write_text(json.dumps(done)))
        rows.append({"design": file.name, "angle [deg]": angle, "error": "", **done["row"]})
        print(record.stem, rows[-1]["error"], flush=True)
    for proxy in made:
        pvs.Delete(proxy)
    return rows


def write_table(rows: list[dict[str, Any]], path: Path) -> None:
    """Text that starts like a formula gets a quote before it, so that a spreadsheet shows it as text."""
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        for row in rows:
            writer.writerow(
                {
                    k: f"'{v}" if isinstance(v, str) and v.lstrip()[:1] in tuple("=+-@") else v
                    for k, v in row.items()
                }
            )


def main() -> int:
    """Zero if every case has a result."""
    options = parse()
    if options.designs.resolve() == options.output.resolve():
        sys.exit("Give the results a folder of their own.")
    pvs.LoadPlugin(str(options.plugin), ns=vars(pvs))
    options.output.mkdir(parents=True, exist_ok=True)
    listed = sorted(options.designs.glob("[!.]*")) if options.designs.is_dir() else None
    files = [options.designs] if listed is None else [file for file in listed if file.suffix.lower() in PARTS]
    rows = [row for file in files for row in sweep(file, options)]
    replace_with(options.output / "results.csv", lambda scratch: write_table(rows, scratch))
    return int(not rows or any(row["error"] for row in rows))


if __name__ == "__main__":
    sys.exit(main())
