"""Lets engines take turns, each in a process that is stopped while the others run.

Idle thread pools spin for a while, and would otherwise take a core from whoever comes next.
"""

import contextlib
import ctypes
import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cases import Case
from engines import Engine

FEWEST_RUNS = 3
# A peer that rounds a little more than forge may is still a rival.
PEERS_SLACK = 10


@dataclass
class Entrant:
    """One way for an engine to run a case."""

    engine: str
    setting: str
    kind: type[Engine]
    file: Path
    milliseconds: float = float("inf")  # the fastest run
    failure: str | None = None
    is_checked: bool = True  # against the case's outputs


_loaded: dict[Path, Engine] = {}  # in a worker


def _start(threads: int, avx512_hider: Path | None) -> int:
    if avx512_hider and not ctypes.CDLL(str(avx512_hider)).hide_avx512():
        raise RuntimeError("holding the engines to AVX2 needs a processor that can trap CPUID")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
    # The peers greet on standard error. Their failures come back as exceptions.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    return os.getpid()


def _unload() -> None:
    _loaded.clear()


def _load(entrant: Entrant, case: Case, threads: int) -> str | None:
    try:
        engine = entrant.kind(case, entrant.file, threads)
        engine.run()
        _loaded[entrant.file] = engine
        slack = 1 if entrant.engine == "forge" else PEERS_SLACK
        return case.disagreement(engine.outputs(), slack) if entrant.is_checked else None
    except ImportError:
        raise
    except Exception as error:  # each peer has errors of its own
        return (str(error).strip() or type(error).__name__).splitlines()[0][:200]


def _time(file: Path, seconds: float) -> float:
    run = _loaded[file].run
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < FEWEST_RUNS or time.perf_counter() < end:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


class Worker:
    """A process that is held to as many cores as it may use threads."""

    def __init__(self, threads: int, avx512_hider: Path | None) -> None:
        self.pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        self.pid = self.pool.submit(_start, threads, avx512_hider).result()

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        os.kill(self.pid, signal.SIGCONT)
        result = self.pool.submit(function, *arguments).result()
        os.kill(self.pid, signal.SIGSTOP)
        return result

    def close(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGKILL)
        self.pool.shutdown()


class Referee:
    """Keeps the workers from one case to the next, as importing TensorFlow takes seconds."""

    def __init__(self, threads: int, avx512_hider: Path | None = None) -> None:
        self.threads = threads
        self.avx512_hider = avx512_hider
        self.workers: dict[tuple[type[Engine], str], Worker] = {}

    def close(self) -> None:
        for worker in self.workers.values():
            worker.close()

    @contextlib.contextmanager
    def worker_for(self, entrant: Entrant) -> Iterator[Worker]:
        key = (entrant.kind, entrant.setting)
        if key not in self.workers:
            self.workers[key] = Worker(self.threads, self.avx512_hider)
        try:
            yield self.workers[key]
        except BrokenProcessPool:
            entrant.failure = "its process crashed"
            self.workers.pop(key).close()

    def race(self, case: Case, entrants: list[Entrant], rounds: int, seconds: float) -> None:
        """Fills in each entrant's time, or why it has none."""
        for entrant in entrants:
            if entrant.failure is None:
                with self.worker_for(entrant) as worker:
                    entrant.failure = worker.call(_load, entrant, case, self.threads)
        for entrant in entrants * rounds:
            if entrant.failure is None:
                with self.worker_for(entrant) as worker:
                    fastest = worker.call(_time, entrant.file, seconds)
                    entrant.milliseconds = min(entrant.milliseconds, fastest)
        for worker in self.workers.values():
            worker.call(_unload)
