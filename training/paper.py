"""Train on one of the paper's sets, as it is published, with the settings of its Appendix A.

    python -m training.paper FOLDER MODEL.safetensors [paper|paper-star] [EPOCHS]

The readers give the published splits. Of Table 3's features, the projected inlet velocity and force are
kept. Vertex degree and angle defect change with the tessellation and are left out, and straight
distances to the supports and the load stand in for geodesic ones.
"""

import sys
from dataclasses import replace

import eqgino_surrogate as eq
from eqgino_surrogate.datasets.folder import scan
from eqgino_surrogate.network import PRESETS

RADII = {
    "Ahmed body": 0.1,
    "ShapeNet-Car": 0.15,
    "DeepJEB": 0.1,
}  # DeepJEB's 10 mm, on brackets of radius 100


def main(folder: str, model: str, preset: str = "paper", epochs: str = "100") -> None:
    """Train, and print the errors on the test cases."""
    config = replace(PRESETS[preset], radius=RADII.get(scan(folder).layout, 0.1))
    if card := eq.train(folder, model, epochs=int(epochs), preset=config, learning_rate=1e-3, weight_decay=0):
        print(card.test["errors"])


if __name__ == "__main__":
    main(*sys.argv[1:])
