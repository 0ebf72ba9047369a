"""What ``flash``, ``lfl`` and ``ait`` share: reading blends, and answering for each."""

# First, while the stack is shallow. Imported from deep inside other imports, SciPy can make CPython
# map and unmap a block of its frame stack 25,000 times, which takes 0.2 s.
import sklearn.base  # noqa: F401

from skmix.cli._fire.blends import Blends
from skmix.cli._fire.command import Answers, FireCommand, Record
from skmix.cli._fire.own_values import OwnValues
from skmix.cli._fire.temperature import TemperatureCommand, span

__all__ = ["Answers", "Blends", "FireCommand", "OwnValues", "Record", "TemperatureCommand", "span"]
