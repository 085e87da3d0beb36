"""Put the plugin where ParaView loads it, and take it away again.

ParaView has no plugin folder for a user. It loads what its settings file lists, so the plugin is
entered there, as Tools > Manage Plugins would enter it.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from xml.sax.saxutils import escape

NAME = "EqGINO.py"
ENTRY = re.compile(r' *<Plugin name=\\"EqGINO\\"[^>]*>(\\n)?')
LIST = re.compile(r"(?m)^(Local%3A.*?)(</Plugins>)")
MEND = '''"""ParaView 5.11.0 imports a function that Python 3.11 has dropped."""

import inspect

inspect.getargspec = inspect.getfullargspec
'''

Atomic = Callable[[Path], AbstractContextManager[Path]]


def home() -> Path:
    """Where the plugin goes unless a folder is named."""
    usual = Path.home() / ("Library/Application Support" if sys.platform == "darwin" else ".local/share")
    named = os.environ.get("APPDATA" if sys.platform == "win32" else "XDG_DATA_HOME")
    return (Path(named) if named else usual) / "eqgino/paraview"


def settings_folder() -> Path:
    """Where ParaView keeps its settings. macOS is like Linux in this."""
    base = os.environ.get("APPDATA" if sys.platform == "win32" else "XDG_CONFIG_HOME")
    return Path(base or Path.home() / ".config", "ParaView")


def programs() -> list[Path]:
    """The ParaView on `PATH`, then those in the usual places of each system."""
    places = {
        "win32": (Path(os.environ.get("PROGRAMFILES", "C:/Program Files")), "ParaView*/bin/paraview.exe"),
        "darwin": (Path("/Applications"), "ParaView*.app/Contents/MacOS/paraview"),
    }
    folder, pattern = places.get(sys.platform, (Path("/opt"), "[Pp]ara[Vv]iew*/bin/paraview"))
    found = [Path(name)] if (name := shutil.which("paraview")) else []
    found += sorted(folder.glob(pattern), reverse=True)
    return list(dict.fromkeys(path.resolve() for path in found))


def pvpython(program: Path) -> Path:
    """The Python shell that comes with a ParaView."""
    return (
        program.parents[1] / "bin" if sys.platform == "darwin" else program.parent
    ) / f"pvpython{program.suffix}"


def version(program: Path) -> str | None:
    """Such as `5.11.0`."""
    if not pvpython(program).exists():
        return None
    said = subprocess.run(
        [pvpython(program), "--version"], capture_output=True, text=True, check=False
    ).stdout
    return found[1] if (found := re.search(r"version (\d+\.\d+\.\d+)", said)) else None


def plugin_text() -> str:
    """The plugin, tied to this interpreter."""
    return (
        Path(__file__)
        .with_name(NAME)
        .read_text("utf-8")
        .replace('PYTHON = "python3"', f"PYTHON = {sys.executable!a}", 1)
    )


def install(folder: Path | None, atomic: Atomic) -> tuple[Path, list[Path]]:
    """Write the plugin. With no folder named, also enter it in ParaView's settings, whose files are returned."""
    plugin = (folder or home()).expanduser().absolute() / NAME
    files = {plugin: plugin_text()}
    if folder is None:
        files[home() / "mend/sitecustomize.py"] = MEND
        files |= {
            home() / "batch" / script.name: script.read_text("utf-8")
            for script in Path(__file__).with_name("batch").glob("*.py")
        }
    for path, text in files.items():
        _write(path, text.encode(), atomic)
    if folder is not None:
        return plugin, []
    name = escape(plugin.as_posix(), {'"': "&quot;"}).encode("ascii", "xmlcharrefreplace").decode()
    entry = rf"  <Plugin name=\"EqGINO\" filename=\"{name}\" auto_load=\"1\" />\n"
    settings = _settings()
    for program in programs():
        if number := version(program):
            path = settings_folder() / f"ParaView{number}.ini"
            settings[path] = _with_list(settings.get(path, ""), program)
    listed = {path: text for path, text in settings.items() if LIST.search(text)}
    for path, text in listed.items():
        _write(
            path,
            LIST.sub(lambda found: found[1] + entry + found[2], ENTRY.sub("", text)).encode("latin-1"),
            atomic,
        )
    return plugin, list(listed)


def uninstall(folder: Path | None, atomic: Atomic) -> None:
    """Undo `install`."""
    ((folder or home()).expanduser() / NAME).unlink(missing_ok=True)
    if folder is None:
        for path, text in _settings().items():
            if ENTRY.search(text):
                _write(path, ENTRY.sub("", text).encode("latin-1"), atomic)
        for script in (*Path(__file__).with_name("batch").glob("*.py"), Path("mend/sitecustomize.py")):
            (home() / script.parent.name / script.name).unlink(missing_ok=True)


def is_entered() -> bool:
    """Whether some ParaView's settings list the plugin."""
    return any(map(ENTRY.search, _settings().values()))


def _settings() -> dict[Path, str]:
    # Latin-1 keeps every byte of what is not ours.
    return {path: path.read_bytes().decode("latin-1") for path in settings_folder().glob("ParaView*.ini")}


def _with_list(text: str, program: Path) -> str:
    """Settings with a list of plugins, which a ParaView that has never run lacks."""
    if LIST.search(text):
        return text
    real = program.with_name("paraview-real")  # Kitware's Linux builds start through a wrapper
    path = (real if real.exists() else program).as_posix()
    key = re.sub(
        r"[^\w./-]",
        lambda c: f"%{ord(c[0]):02X}" if ord(c[0]) < 256 else f"%U{ord(c[0]):04X}",
        f"Local:{path}",
        flags=re.ASCII,
    )
    return (
        text
        + "\n[PluginsList]\n"
        + key.replace("/", "\\")
        + r'="<?xml version=\"1.0\" ?>\n<Plugins>\n</Plugins>\n"'
        + "\n"
    )


def _write(path: Path, data: bytes, atomic: Atomic) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic(path) as scratch:
        scratch.write_bytes(data)
