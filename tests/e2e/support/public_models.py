"""The public test models, which are no part of the project."""

from libraries import ROOT

MODELS = ROOT.parent / "shared" / "models"


def cases_in(*groups):
    """An empty group gives one stand-in: its test is skipped without MODELS, and fails with it."""
    return [
        f"{group}/{name}"
        for group in groups
        for name in sorted(case.name for case in MODELS.glob(f"{group}/*/")) or ["absent"]
    ]
