"""Compares forge with TensorFlow on seeded random graphs: `python -m tests.differential -h`."""

import os

# Read when TensorFlow is imported. Its own kernels are the reference, not oneDNN's.
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
