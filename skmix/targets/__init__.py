"""Several targets of one table of mixtures."""

from skmix.targets._model import MultiTargetModel, side_by_side
from skmix.targets._tasks import TargetsLike, Task, tasks_of

__all__ = ["MultiTargetModel", "TargetsLike", "Task", "side_by_side", "tasks_of"]
