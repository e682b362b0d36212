"""Work off the GUI thread: short jobs whose late answers are dropped, and long ones that can be cancelled.

Callbacks always run on the GUI thread, and never after their owner has been deleted.
"""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, partial
from typing import TypeVar
from weakref import WeakSet

from qtpy.QtCore import QObject, Qt, Signal

from chromacut.errors import ChromacutError
from chromacut.io.lazy import Progress as Progress

T = TypeVar("T")

# Faster reports than this cannot be seen, and would only crowd the event queue.
SECONDS_BETWEEN_REPORTS = 0.04

_runners: WeakSet["_Runner"] = WeakSet()


class _Cancelled(BaseException):
    """Unwinds a long job. No `Exception`, so that a batch does not take it for one bad file."""


def explain(error: BaseException) -> str:
    """A sentence for the status line. An error that is not the input's fault is logged in full too."""
    if isinstance(error, ChromacutError):
        return str(error)
    if isinstance(error, OSError):
        return f"A file could not be read or written ({error}). Check its folder and the free disk space."
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Close other layers, or choose fewer frames."
    logging.getLogger("chromacut").error("Unexpected error", exc_info=error)
    return f"Something unexpected went wrong ({type(error).__name__}: {error}). Your layers are unchanged."


def all_idle() -> bool:
    """Whether no answer is still awaited, so that a script may look at the layers."""
    return not any(runner.busy for runner in _runners)


class _Courier(QObject):
    """Carries calls to the GUI thread. It outlives every widget, so a thread can always reach it."""

    call = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.call.connect(self._run, Qt.ConnectionType.QueuedConnection)

    def _run(self, function: Callable[[], None]) -> None:
        function()


@cache
def _courier() -> _Courier:
    return _Courier()


class _Runner:
    """Numbers its requests, and delivers answers to the newest alone."""

    def __init__(self, owner: QObject, failed: Callable[[str], None]) -> None:
        self.busy = False
        self._failed = failed
        self._newest = 0
        self._courier = _courier()
        # A dock gets no close event when its viewer closes.
        owner.destroyed.connect(self.cancel)
        _runners.add(self)

    def cancel(self) -> None:
        """Drop whatever is waiting or running."""
        self._newest += 1
        self.busy = False

    def _begin(self) -> int:
        self.cancel()
        self.busy = True
        return self._newest

    def _answer(self, request: int, work: Callable[[], T], done: Callable[[T], None]) -> None:
        if request != self._newest:
            return
        try:
            outcome = partial(done, work())
        except _Cancelled:
            return
        except Exception as error:
            outcome = partial(self._failed, explain(error))
        self._courier.call.emit(partial(self._finish, request, outcome))

    def _finish(self, request: int, outcome: Callable[[], None]) -> None:
        if request == self._newest:
            self.busy = False
            outcome()


class Worker(_Runner):
    """One thread for short jobs of which only the latest matters.

    Parameters
    ----------
    owner
        When it is deleted, no further answer is delivered.
    failed
        Gets the message of a job that raised.
    """

    def __init__(self, owner: QObject, failed: Callable[[str], None]) -> None:
        super().__init__(owner, failed)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="chromacut-worker")

    def submit(self, work: Callable[[], T], done: Callable[[T], None]) -> Future[None]:
        """Call ``work()`` in the thread, then ``done(result)``, unless a newer job is submitted first."""
        return self._thread.submit(self._answer, self._begin(), work, done)

    def soon(self, call: Callable[[], None]) -> None:
        """Make a call once the present event has been handled, in place of any job."""
        self._courier.call.emit(partial(self._finish, self._begin(), call))


class Task(_Runner):
    """Runs one long job at a time, with progress.

    Parameters
    ----------
    owner, failed
        As for `Worker`.
    progressed
        Gets the job's reports, thinned out.
    """

    def __init__(self, owner: QObject, failed: Callable[[str], None], progressed: Progress) -> None:
        super().__init__(owner, failed)
        self._progressed = progressed
        self._reported = 0.0

    def start(self, work: Callable[[Progress], T], done: Callable[[T], None]) -> None:
        """Call ``work(progress)`` in a thread, then ``done(result)``.

        After `cancel`, the next call of ``progress`` raises, so the job's own clean-up runs.
        """
        request = self._begin()
        job = partial(work, partial(self._progress, request))
        threading.Thread(target=self._answer, args=(request, job, done), name="chromacut-task").start()

    def _progress(self, request: int, done: int, total: int) -> None:
        if request != self._newest or not threading.main_thread().is_alive():
            raise _Cancelled
        if time.monotonic() - self._reported > SECONDS_BETWEEN_REPORTS:
            self._reported = time.monotonic()
            self._courier.call.emit(partial(self._report, request, done, total))

    def _report(self, request: int, done: int, total: int) -> None:
        if request == self._newest:
            self._progressed(done, total)
