"""Draws cases from the makers until each has its share, as many are rejected."""

import collections
import dataclasses
import itertools
import zlib

from ..differential.case import Rejected
from .case import Reference, write_case
from .converter import convert
from .draw import LiteDraw
from .makers import WRITTEN, Maker
from .writer import Writer

CASES_PER_MODEL = 50
# A maker gets this many tries for each case that is asked of it, and a few to spare.
TRIES_PER_CASE = 5
SPARE_TRIES = 20


@dataclasses.dataclass
class Case:
    name: str
    number: int
    maker: Maker
    draw: LiteDraw
    outputs: list = None  # TensorFlow's tensors
    model: object = None  # the schema's ModelT
    values: list = None  # of the inputs
    rejection: Rejected = None


def _write(case):
    writer = Writer()
    try:
        writer.finish(case.maker.make(case.draw, writer))
    except Rejected as rejection:
        case.rejection = rejection
    case.model, case.values = writer.model, writer.values


class Generator:
    """The same maker, seed and number give the same case."""

    def __init__(self, makers, seed, root, verbose=False):
        self.makers, self.seed, self.root, self.verbose = makers, seed, root, verbose
        self.rejected = 0
        self._reference = Reference()
        self._tries, self._accepted = collections.Counter(), collections.Counter()
        self._last_rejections = {}

    def barren_makers(self):
        return {
            name: why for name, why in self._last_rejections.items() if not self._accepted[name]
        }

    def fill_to(self, count):
        """Gives ("converter" or "writer", folders) until every maker has `count` cases."""
        for mode in dict.fromkeys(maker.mode for maker in self.makers.values()):
            while cases := self._missing_cases(mode, count):
                pending = iter(cases)
                while batch := list(itertools.islice(pending, CASES_PER_MODEL)):
                    yield "writer" if mode == WRITTEN else "converter", self._make(batch, mode)

    def _missing_cases(self, mode, count):
        cases = []
        for name, maker in self.makers.items():
            first = self._tries[name]
            last = min(first + count - self._accepted[name], count * TRIES_PER_CASE + SPARE_TRIES)
            for number in range(first, last) if maker.mode == mode else ():
                draw = LiteDraw(maker.op, [self.seed, zlib.crc32(name.encode()), number], mode)
                cases.append(Case(name, number, maker, draw))
                self._tries[name] += 1
        return cases

    def _make(self, cases, mode):
        if mode == WRITTEN:
            for case in cases:
                _write(case)
        else:
            convert(cases, mode)
        folders = []
        for case in cases:
            folder = self.root / case.name / f"{case.name}-{self.seed}-{case.number}"
            try:
                if case.rejection:
                    raise case.rejection
                write_case(case, self._reference, folder)
            except Rejected as rejection:
                self.rejected += 1
                self._last_rejections[case.name] = str(rejection)[:1000]
                if self.verbose:
                    print(f"rejected {folder.name}: {' '.join(str(rejection).split())[:300]}")
                continue
            self._accepted[case.name] += 1
            folders.append(folder)
        return folders
