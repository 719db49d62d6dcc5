"""Loads the extension module that suits this processor."""

import importlib
import importlib.util
import os
from typing import TYPE_CHECKING

from planish import _cpu

__all__ = ["CPU", "core"]


def _choose_cpu() -> str:
    # A development build may hold one module only.
    runnable = ["avx2", "baseline"] if _cpu.has_avx2() else ["baseline"]
    usable = [cpu for cpu in runnable if importlib.util.find_spec(f"planish._core_{cpu}")]
    wanted = os.environ.get("PLANISH_CPU") or next(iter(usable), "baseline")
    if wanted not in usable:
        raise ImportError(
            f"PLANISH_CPU must name a module that is installed and that this processor can run, "
            f"one of {usable}; got {wanted!r}"
        )
    return wanted


CPU = _choose_cpu()

if TYPE_CHECKING:
    from planish import _core_baseline as core
else:
    core = importlib.import_module(f"planish._core_{CPU}")
