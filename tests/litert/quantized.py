"""What the makers of written quantized cases draw: types, scales and integers."""

import dataclasses

import numpy as np

BYTES = (np.int8, np.uint8)
SIGNED = (np.int8, np.int16)
ALL_WIDTHS = (np.int8, np.uint8, np.int16)
# The schema's NONE, RELU, RELU_N1_TO_1 and RELU6.
CLAMPS = (0, 0, 0, 1, 2, 3)
PACKED_BITS = {"INT4": 4, "INT2": 2}
# Around the widths of the integer microkernels.
CHANNELS = (1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65, 100)


@dataclasses.dataclass
class Quantized:
    """A tensor's type. `scale` is an array if there is one for each channel."""

    dtype: type
    scale: float
    zero_point: int = 0
    axis: int = 0

    def fields(self):
        return {"scale": np.float32(self.scale), "zero_point": self.zero_point, "axis": self.axis}

    def output(self, m):
        return m.tensor(self.dtype, **self.fields())

    def input(self, m, values):
        return m.input(np.asarray(values, self.dtype), **self.fields())

    def constant(self, m, values):
        return m.constant(values, self.dtype, **self.fields())

    def operand(self, d, m, values, constant_chance=0.3):
        return (self.constant if d.chance(constant_chance) else self.input)(m, values)

    @property
    def reach(self):
        """About the largest real number that it holds."""
        return self.scale * levels(self.dtype) / 2


def levels(dtype):
    return 2 ** np.iinfo(dtype).bits


def width(d, options=ALL_WIDTHS):
    """int8 comes up most."""
    return np.int8 if np.int8 in options and d.chance(0.3) else d.choice(options)


def near(d, scale):
    """In one case of four all scales are powers of two, which make exact ties common."""
    if not hasattr(d, "has_ties"):
        d.has_ties = d.chance(0.25)
    exponents = np.log2(scale) + d.rng.uniform(-1, 1, np.shape(scale))
    return np.float32(2 ** (np.round(exponents) if d.has_ties else exponents))


def zero_point(d, dtype):
    if np.dtype(dtype).itemsize > 1:
        return 0
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    return d.choice([low, low + 128, high]) if d.chance(0.3) else d.integer(low, high)


def spanning(d, dtype, reach=None):
    """A type that holds real numbers up to about `reach`."""
    reach = reach or 2 ** d.real(-1, 4)
    return Quantized(dtype, near(d, 2 * reach / levels(dtype)), zero_point(d, dtype))


def for_results(d, dtype, reach):
    """At times it saturates on much of them, or tells few of them apart."""
    return spanning(d, dtype, reach * d.choice([1, 1, 1, 1, 0.5, 2, 1 / 16, 16]))


def integers(d, dtype, shape, low=None, high=None):
    """At times many are at the ends of the range."""
    low = np.iinfo(dtype).min if low is None else low
    high = np.iinfo(dtype).max if high is None else high
    result = d.rng.integers(low, high, shape, endpoint=True)
    if d.chance(0.25):
        ends = d.choice([[low], [high], [low, high]])
        is_end = d.rng.random(shape) < d.choice([0.3, 0.95])
        result = np.where(is_end, d.rng.choice(ends, shape), result)
    return np.asarray(result, dtype)


def every_integer(d, dtype):
    """All of a byte's, and for int16 its ends, those near zero and a sample of the rest."""
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    if levels(dtype) == 256:
        return np.arange(low, high + 1).astype(dtype)
    return np.concatenate(
        [[low, high], np.arange(-300, 300), d.rng.integers(low, high, 4000)]
    ).astype(dtype)


def channels(d):
    return d.choice(CHANNELS) if d.chance(0.6) else d.integer(1, 12)


def packed(m, values, type_name, **fields):
    """A constant of INT4 or INT2, whose first element is in a byte's lowest bits."""
    bits = PACKED_BITS[type_name]
    codes = np.ravel(values).astype(np.uint8) & (2**bits - 1)
    groups = np.pad(codes, (0, -len(codes) % (8 // bits))).reshape(-1, 8 // bits)
    data = (groups << np.arange(0, 8, bits)).sum(1).astype(np.uint8)
    return m.tensor(type_name, np.shape(values), buffer=m.buffer(data.tobytes()), **fields)


def floats(d, shape):
    """Of float32. Some are all zero, or of one sign, or hold a row of zeros."""
    low, high = d.choice([(-1, 1), (-1, 1), (0, 1), (-1, 0), (-0.2, 1), (0.5, 1)])
    result = d.rng.uniform(low, high, shape) * 2 ** d.real(-3, 3)
    if d.chance(0.15):
        result[d.integer(0, shape[0] - 1)] = 0
    return result.astype(np.float32)
