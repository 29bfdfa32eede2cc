"""Compares forge with LiteRT's reference kernels on seeded random .tflite files.

`python -m tests.litert -h` lists the options.
"""

# It gives TensorFlow its settings.
from .. import differential as differential
