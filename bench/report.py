"""The comparison's results, and its tables in Markdown."""

import statistics
from dataclasses import dataclass

from turns import Entrant


@dataclass(frozen=True)
class Result:
    """One model on one number of threads."""

    model: str
    threads: int
    macs: int | None
    entrants: list[Entrant]

    def best(self, *engines: str) -> Entrant | None:
        finishers = [e for e in self.entrants if e.engine in engines and e.failure is None]
        return min(finishers, key=lambda entrant: entrant.milliseconds, default=None)

    @property
    def ratio(self) -> float | None:
        """How many times as fast as its fastest peer forge is."""
        own = self.best("forge")
        peer = self.best(*(e.engine for e in self.entrants if e.engine != "forge"))
        return peer.milliseconds / own.milliseconds if own and peer else None

    def share_of_peak(self, peak_gflops: float) -> float | None:
        own = self.best("forge")
        if not own or not self.macs or not peak_gflops:
            return None
        return 2e-6 * self.macs / own.milliseconds / (peak_gflops * self.threads)


def table(rows: list[list[str]]) -> str:
    """Padded, so that it reads in a terminal too. All columns but the first hold numbers."""
    first, *rest = (max(map(len, column)) for column in zip(*rows, strict=True))
    rule = ["-" * first, *("-" * (width - 1) + ":" for width in rest)]
    return "\n".join(
        "| " + " | ".join([row[0].ljust(first), *map(str.rjust, row[1:], rest)]) + " |"
        for row in [rows[0], rule, *rows[1:]]
    )


def cell(value: float | None, form: str) -> str:
    return "-" if value is None else form.format(value)


def threads_label(threads: int) -> str:
    return "1 thread" if threads == 1 else f"{threads} threads"


def mean_ratio(results: list[Result]) -> float | None:
    ratios = [result.ratio for result in results if result.ratio]
    return statistics.geometric_mean(ratios) if ratios else None


def speed_table(results: list[Result], peers: list[str], peak_gflops: float = 0) -> str:
    """For results on one number of threads. Without a peak, it has no column for that."""
    engines = ["forge", *peers]
    rows = [[f"ms on {threads_label(results[0].threads)}", *engines, "ratio", "of peak"]]
    for result in results:
        times = [best.milliseconds if (best := result.best(engine)) else None for engine in engines]
        rows.append(
            [
                result.model,
                *(cell(time, "{:.3f}" if time and time < 1 else "{:.2f}") for time in times),
                cell(result.ratio, "{:.2f}x"),
                cell(result.share_of_peak(peak_gflops), "{:.0%}"),
            ]
        )
    if len(results) > 1:
        mean = cell(mean_ratio(results), "{:.2f}x")
        rows.append(["geometric mean", *[""] * len(engines), mean, ""])
    return table(rows if peak_gflops else [row[:-1] for row in rows])


def failures(results: list[Result]) -> list[str]:
    """A line for each engine that could not take a model in any form, or got it wrong."""
    lines = [
        f"- {entrant.engine} has no time for {result.model}: {entrant.failure}"
        for result in results
        for entrant in result.entrants
        if result.best(entrant.engine) is None
    ]
    return list(dict.fromkeys(lines))
