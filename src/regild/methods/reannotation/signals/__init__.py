"""The evidence that the label-noise model weighs.

A new kind is one module here, with a function `evidence(pool, focus)` that yields its signals and groups.
"""

import importlib
import pkgutil

from regild.methods.pool import Pool
from regild.models.label_noise.candidates import Focus
from regild.models.label_noise.signal import Group, Signal


def gather(pool: Pool, focus: Focus) -> list[Signal | Group]:
    modules = (importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__))
    return [piece for module in modules for piece in module.evidence(pool, focus)]
