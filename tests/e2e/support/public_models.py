"""The public test models, which are no part of the project."""

from libraries import ROOT

MODELS = ROOT.parent / "shared" / "models"


def cases_in(*groups):
    """Without the folder, one stand-in, so that the test is reported as skipped."""
    found = [f"{g}/{case.name}" for g in groups for case in sorted(MODELS.glob(f"{g}/*/"))]
    return found or ["absent"]
