"""The protocol between the ParaView filter and its worker."""

import io
import subprocess
import sys

import numpy as np
from helpers import WIND, box, damaged, error

import eqgino_surrogate as eq
from eqgino_surrogate.worker import PROTOCOL, Worker, messages, send

PART = box(1, 0.8, 0.6)


def request():
    header = {"protocol": PROTOCOL, "condition": {"wind": {"velocity": WIND.velocity}}, "units": "m"}
    header |= dict.fromkeys(
        ("case_file", "turn", "model", "device", "extrapolate", "parameters", "refine"), ""
    )
    cells = {
        "types": np.full(12, 5, np.uint8),
        "offsets": 3 * np.arange(13),
        "corners": PART.regular_faces.ravel(),
    }
    send(pipe := io.BytesIO(), header | {"field_data": {}}, {"points": np.array(PART.points), **cells})
    return pipe.getvalue()


def test_the_worker_answers_and_ends_with_its_pipe():
    command = [sys.executable, "-m", "eqgino_surrogate.worker"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        worker.stdin.write(request())
        worker.stdin.flush()
        _, arrays = next(messages(worker.stdout))
        worker.stdin.close()
        assert worker.wait(20) == 0
    assert error(arrays["field pressure"], eq.predict(PART, WIND, "m").mesh["pressure"]) < 1e-4


def test_a_damaged_message_is_refused_or_answered_in_one_line():
    worker, refused = Worker(), 0
    for data in damaged(request(), 300):
        try:
            for message in messages(io.BytesIO(data)):
                assert "\n" not in worker.answer(*message)[0].get("error", "")
        except eq.InputError:
            refused += 1
    assert refused > 100
    assert "error" not in worker.answer(*next(messages(io.BytesIO(request()))))[0]
