"""The server's workspaces, bounded in number, age and memory."""

import threading
import time
from collections import OrderedDict, deque
from types import FunctionType, ModuleType

import numpy as np
import pandas as pd

from fda_core.ui.workspace import Workspace

MAX_WORKSPACES = 100
MAX_BYTES = 3_000_000_000
MAX_IDLE_SECONDS = 12 * 3600
PRESENT_SECONDS = 15 * 60
WEIGH_EVERY_SECONDS = 10


def footprint(root: object) -> int:
    """The bytes in the arrays, tables and files that `root` holds, each counted once."""
    total, seen, pending = 0, {}, [root]
    while pending:
        item = pending.pop()
        if id(item) in seen or isinstance(item, str | int | float | type | ModuleType | FunctionType):
            continue
        seen[id(item)] = item  # held, so that its id is not used again
        if isinstance(item, np.ndarray):
            total += 0 if isinstance(item.base, np.ndarray) else item.nbytes
            pending += [item.base] if isinstance(item.base, np.ndarray) else []
        elif isinstance(item, bytes):
            total += len(item)
        elif isinstance(item, pd.DataFrame | pd.Series):
            total += 8 * item.size
        elif isinstance(item, dict):
            pending += list(item.values())
        elif isinstance(item, list | tuple):
            pending += item
        else:
            pending += list(getattr(item, "__dict__", {}).values())
    return total


class Store:
    def __init__(self, max_workspaces: int = MAX_WORKSPACES, max_bytes: int = MAX_BYTES) -> None:
        self.max_workspaces, self.max_bytes = max_workspaces, max_bytes
        self._workspaces: OrderedDict[str, Workspace] = OrderedDict()  # the longest unseen first
        self._dropped: deque[str] = deque(maxlen=10 * max_workspaces)
        self._lock = threading.Lock()
        self._weighed = -float("inf")

    def __contains__(self, visitor: str) -> bool:
        return visitor in self._workspaces

    def get(self, visitor: str) -> Workspace:
        with self._lock:
            if visitor not in self._workspaces:
                self._workspaces[visitor] = Workspace()
                self._workspaces[visitor].replaces_lost_one = visitor in self._dropped
            self._workspaces.move_to_end(visitor)
            workspace = self._workspaces[visitor]
            workspace.last_seen = time.monotonic()
            for other, old in list(self._workspaces.items()):
                if len(self._workspaces) > self.max_workspaces or _idle(old) > MAX_IDLE_SECONDS:
                    self._drop(other)
            return workspace

    def trim_soon(self) -> None:
        """`trim` in the background, unless that was done a moment ago: weighing would delay a screen."""
        if time.monotonic() - self._weighed > WEIGH_EVERY_SECONDS:
            self._weighed = time.monotonic()
            threading.Thread(target=self.trim, name="fda-core trim", daemon=True).start()

    def trim(self) -> None:
        """Come back within `max_bytes`, losing as little as possible.

        What can be computed again goes first, then visitors who have left, then the largest workspaces, so that one
        huge upload cannot push out a class. A lone workspace stays: the readers' limits bound it.
        """
        with self._lock:
            workspaces = dict(self._workspaces)
        sizes = {visitor: footprint(workspace) for visitor, workspace in workspaces.items()}
        for visitor, workspace in workspaces.items():
            if sum(sizes.values()) > self.max_bytes:
                workspace.forget_memos()
                sizes[visitor] = footprint(workspace)
        absent = [visitor for visitor, workspace in workspaces.items() if _idle(workspace) > PRESENT_SECONDS]
        for visitor in dict.fromkeys([*absent, *sorted(sizes, key=sizes.__getitem__, reverse=True)]):
            if sum(sizes.values()) > self.max_bytes and len(sizes) > 1:
                del sizes[visitor]
                with self._lock:
                    self._drop(visitor)

    def _drop(self, visitor: str) -> None:
        if workspace := self._workspaces.pop(visitor, None):
            workspace.close()
            self._dropped.append(visitor)


def _idle(workspace: Workspace) -> float:
    return time.monotonic() - workspace.last_seen


STORE = Store()
