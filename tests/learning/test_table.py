"""The table of conditions and the settings, as people save and type them."""

import pytest
from helpers import damaged

import eqgino_surrogate as eq
from eqgino_surrogate.datasets.settings import read_settings
from eqgino_surrogate.datasets.table import read_table

CLEAN = "case,wind_x,density\na.vtp,12.5,1.225\nb.vtp,-30,1.2\n"
ROWS = [{"case": "a.vtp", "wind_x": 12.5, "density": 1.225}, {"case": "b.vtp", "wind_x": -30, "density": 1.2}]
SETTINGS = 'units = "m"\nkinematic = true\n[fields]\npressure = "p"\n[conditions]\nwind = [1, 0, 0]\n'


def table(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "conditions.csv").write_bytes(text.encode(encoding))
    return read_table(path)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffWind tunnel runs;;\r\n;;\r\nCase;Wind X [m/s];DENSITY\r\na.vtp;12,5;1,225\r\n\r\nb.vtp;-30;1,2\r\n;;\r\n",
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , ").replace("\n", "\r"),
        'File,wind_x,density,\n"a.vtp","12,5","1,225",\nb.vtp,\u221230,"1,2",\n',
        "sep=;\n" + CLEAN.replace(",", ";"),
    ],
)
def test_a_spreadsheets_table_reads_as_a_clean_one(tmp_path, text):
    assert table(tmp_path, text) == ROWS


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN.replace("12.5", "12,5"), "decimal commas"),
        (CLEAN.replace("-30", '"1,500"'), "ambiguous"),
        (CLEAN.replace("wind_x", "wind_x [km/h]"), "SI units"),
        (CLEAN.replace("density", "Wind X"), "two columns"),
        ("case,wind_x,wind_y\na,,3\n", "wind_x is empty"),
        (CLEAN.replace("case", "x"), "no header"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, text, words):
    with pytest.raises(eq.InputError, match=words):
        table(tmp_path, text)


def test_a_misspelt_setting_is_named(tmp_path):
    (tmp_path / "EqGINO.toml").write_text(SETTINGS.replace("kinematic", "kinetic"))
    with pytest.raises(eq.InputError, match="kinetic is not a setting"):
        read_settings(tmp_path, {})


@pytest.mark.parametrize(
    ("name", "text"), [("conditions.csv", CLEAN), ("eqgino.toml", SETTINGS)], ids=["csv", "toml"]
)
def test_damage_reads_or_gets_a_clear_error(tmp_path, name, text):
    for data in damaged(text.encode(), 400):
        (path := tmp_path / name).write_bytes(data)
        try:
            read_table(path) if name.endswith("csv") else read_settings(tmp_path, {})
        except eq.InputError as refusal:
            assert name in str(refusal)
