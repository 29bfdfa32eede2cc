"""An error limit for each element, as one for a whole output hides all but its largest values."""

import json
import subprocess

import numpy as np

# The inputs move by this share, and an element may be off by as much as that moves it.
PERTURBATION = 1e-4
PERTURBATIONS = 6
RELATIVE = 1e-5


def limits(evaluate, feeds, expected, rng):
    """`evaluate(feeds)` gives TensorFlow's outputs. What zeros alone make has a limit of zero."""
    result = [RELATIVE * np.abs(output) for output in expected]
    for _ in range(PERTURBATIONS):
        steps = {
            name: rng.uniform(-PERTURBATION, PERTURBATION, value.shape)
            for name, value in feeds.items()
        }
        for sign in (1, -1):
            moved = evaluate({n: value * (1 + sign * steps[n]) for n, value in feeds.items()})
            result = [
                np.fmax(limit, np.abs(after - before))
                for limit, after, before in zip(result, moved, expected, strict=True)
            ]
    return result


def find_failure(forge, folder, target):
    """None if every element is within the limits that the case has."""
    case = json.loads((folder / "case.json").read_text())
    if "element_limits" not in case:
        return None
    command = [forge, "run", "--graph", folder / case["graph"], "--save", folder / "actual"]
    command += [f"--feed={name}={folder / file}" for name, file in case["inputs"].items()]
    command += [f"--output={name}" for name in case["outputs"]]
    command += ["--target", target] if target else []
    subprocess.run(command, capture_output=True, check=True)
    for number, (name, file) in enumerate(case["outputs"].items()):
        actual, expected = np.load(folder / f"actual/out{number}.npy"), np.load(folder / file)
        limit = np.load(folder / case["element_limits"][name])
        wrong = np.flatnonzero(np.abs(actual - expected) > limit)
        if wrong.size:
            first = wrong[0]
            return (
                f"{name}: {wrong.size} of {expected.size} elements are past their own limits; "
                f"element {first} is {actual.flat[first]}, "
                f"not {expected.flat[first]} ± {limit.flat[first]:.2g}"
            )
    return None
