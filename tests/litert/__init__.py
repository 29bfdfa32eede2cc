"""Compares forge with LiteRT on seeded random .tflite files: `python -m tests.litert -h`."""
