"""Where tensors live."""

import torch

from ..errors import InputError

# Points at a time, through the network and through lighter work: what fits a core's cache, or fills a GPU.
BLOCKS = {"cpu": (6144, 1 << 16), "cuda": (1 << 17, 1 << 21)}


def pick_device(name: str | torch.device | None = None) -> torch.device:
    """The named device; by default a CUDA GPU where there is one, or else the CPU."""
    text = str(name or "auto").strip().lower()
    if text == "auto":
        text = "cuda" if torch.cuda.is_available() else "cpu"
    present = [
        "cpu",
        *["cuda"] * torch.cuda.is_available(),
        *(f"cuda:{i}" for i in range(torch.cuda.device_count())),
    ]
    if text not in present:
        raise InputError(f"This machine has no device {name!r}. Use {' or '.join(present)}.")
    return torch.device(text)
