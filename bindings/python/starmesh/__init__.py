"""Labels an endless stream from a handful of labelled rows, in fixed memory.

>>> model = Model(method="tlp", sigma=2.0)
>>> answers = model.observe_many([[0, 0], [5, 4], [4.6, 4.2]], ["idle", "running", None])
>>> answers.prediction[2]
'running'

`propagate` labels a finished table, and `study` a folder of recordings. `find_states` offers what to mark first.
`starmesh.sklearn`, `starmesh.river` and `starmesh.spark` fit it to those libraries, and
`starmesh.graph` has the tools for graphs that are known whole.
"""

from starmesh import graph
from starmesh._answers import Answer, Answers, Choice, Event, Label, NewState, Reason
from starmesh._columns import Columns
from starmesh._core import VERSION as _VERSION
from starmesh._core import SnapshotError
from starmesh._model import Model
from starmesh._options import Options
from starmesh._propagate import propagate
from starmesh._read import Table, read
from starmesh._states import FoundState, Stretch, find_states
from starmesh._study import Study, leave_out, study
from starmesh._study_model import StudyModel
from starmesh._warn import StarmeshWarning

__all__ = [
    "Answer",
    "Answers",
    "Choice",
    "Columns",
    "Event",
    "FoundState",
    "Label",
    "Model",
    "NewState",
    "Options",
    "Reason",
    "SnapshotError",
    "StarmeshWarning",
    "Stretch",
    "Study",
    "StudyModel",
    "Table",
    "find_states",
    "graph",
    "leave_out",
    "propagate",
    "read",
    "study",
]
__version__ = _VERSION

# A pickle names its class's module. With the public one there, the private ones are free to move.
for _class in (
    Answer,
    Answers,
    Choice,
    Columns,
    Event,
    FoundState,
    Label,
    Model,
    NewState,
    Reason,
    StarmeshWarning,
    Stretch,
    Study,
    StudyModel,
    Table,
):
    _class.__module__ = __name__
