"""The page's own script and style, as a trame module."""

from pathlib import Path

serve = {"eqgino": str(Path(__file__).with_name("static"))}
scripts = ["eqgino/stage.js"]
styles = ["eqgino/app.css"]
vue_use = ["eqgino"]
