"""Lets a query with `expire_after` end under the trigger `availableNow`.

While state can time out by the clock, Spark runs empty micro-batches for ever, under any trigger. The only switch is a
setting of the whole session, and other triggers need those batches to expire keys while no rows come. Each query has
its own copy of the settings, so this turns the switch there, as the query starts.
"""

from typing import Any
from weakref import WeakSet

from pyspark.sql import SparkSession
from pyspark.sql.streaming.listener import QueryStartedEvent, StreamingQueryListener

from starmesh._warn import warn

_SWITCH = "spark.sql.streaming.noDataMicroBatches.enabled"
# A column of every plan that `label` makes.
MARK = "starmesh_has_turn"

_watched: WeakSet[SparkSession] = WeakSet()


def let_available_now_end(session: SparkSession) -> None:
    if type(session) is not SparkSession:
        warn(f"on Spark Connect, a query with expire_after ends under availableNow only if {_SWITCH} is false")
    elif session not in _watched:
        _watched.add(session)
        session.streams.addListener(_Listener(session.streams._jsqm))


class _Listener(StreamingQueryListener):
    def __init__(self, queries: Any) -> None:
        self._queries = queries

    def onQueryStarted(self, event: QueryStartedEvent) -> None:
        """Spark calls this before the query's first batch, and waits for it."""
        query = self._queries.get(str(event.id)).streamingQuery()
        if "AvailableNow" in query.trigger().toString():
            plan = query.analyzedPlan().toString()
            if MARK in plan and "ProcessingTimeTimeout" in plan:
                query.sparkSessionForStream().conf().set(_SWITCH, "false")

    def onQueryProgress(self, event: Any) -> None:
        pass

    def onQueryTerminated(self, event: Any) -> None:
        pass
