"""The choices of tests/differential's Draw, narrowed to what a .tflite file can hold."""

import numpy as np
import tensorflow as tf

from ..differential.draw import INDICES, Draw

# The others have few kernels in LiteRT.
COMMON_TYPES = (tf.float32, tf.int32, tf.int64, tf.bool, tf.int8, tf.uint8, tf.int16)


class LiteDraw(Draw):
    """One case in the making. `name` is the builtin op that the case must hold, if any."""

    def __init__(self, name, seed, mode):
        super().__init__(name, seed)
        self.mode = mode
        # A maker may set these.
        self.tolerance = 1e-4  # of float outputs, as a share of the largest; integers are exact
        self.delegates = False  # LiteRT runs its default kernels, with XNNPACK
        self.expected = None  # TensorFlow's outputs, for types that LiteRT has no kernel for
        self._forms = self.choice([["full"], ["full", "partial", "constant"]])

    @property
    def is_float_mode(self):
        return self.mode in ("float", "float16", "sparse", "written")

    def dtype(self, options):
        """Mostly one that LiteRT has kernels for. The converter quantizes float32 alone."""
        if tf.float32 in options and (not self.is_float_mode or self.chance(0.3)):
            return tf.float32
        if tuple(options) == INDICES and self.chance(0.7):
            return tf.int32
        common = [option for option in options if option in COMMON_TYPES]
        return super().dtype(common if common and self.chance(0.9) else options)

    def size(self, empty=True):
        """Never zero, for which many of LiteRT's kernels leave their outputs unset."""
        return super().size(empty=False)

    def values(self, dtype, shape, low=None, high=None, *, special=False, ties=False):
        """With no NaN, infinity or overflow, for which LiteRT's kernels promise nothing."""
        return super().values(dtype, shape, low, high, ties=ties)

    def input(self, value, dtype=None, *, form=None):
        """The first input whose form is left open is fed, or the converter would fold the case."""
        if form == "unknown" or (form is None and not self.feeds):
            form = "partial" if self.chance(0.25) else "full"
        return super().input(value, dtype, form=form)

    def constant(self, shape, low=-1, high=1):
        """Weights of float32, as an array."""
        return np.asarray(self.rng.uniform(low, high, shape), np.float32)
