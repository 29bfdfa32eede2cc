"""Full-size image models, as bench/make_case.py writes them."""

import shutil
import subprocess
import sys

import pytest
from foreign_linkers import LINKERS, inspect_and_link
from libraries import build

pytestmark = pytest.mark.full


@pytest.fixture(scope="module", params=["MobileNetV2", "ResNet50"])
def case(request, root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("keras")
    command = [sys.executable, root / "bench" / "make_case.py", request.param, "--out", folder]
    subprocess.run(command, check=True)
    return folder / request.param


@pytest.mark.parametrize("target", [None, "host", "rpi"])
def test_a_frozen_model_matches_tensorflow(forge, case, target):
    forge("verify", "--case", case, *(["--target", target] if target else []))


@pytest.mark.parametrize("target", LINKERS)
def test_a_frozen_model_links_with_the_platforms_linker(forge, case, tmp_path, target):
    library = build(forge, case / "model.pb", target, tmp_path / "out")[target]
    inspect_and_link(target, [library], tmp_path)


# One of each family, on small images.
FAMILIES = [
    "ConvNeXtTiny",
    "DenseNet121",
    "EfficientNetB0",
    "EfficientNetV2B0",
    "InceptionResNetV2",
    "InceptionV3",
    "MobileNet",
    "MobileNetV2",
    "MobileNetV3Small",
    "NASNetMobile",
    "ResNet50",
    "ResNet50V2",
    "VGG16",
    "VGG19",
    "Xception",
]


@pytest.mark.parametrize("form", [[], ["--saved-model"]], ids=["frozen", "saved_model"])
@pytest.mark.parametrize("name", FAMILIES)
def test_each_model_family_matches_tensorflow(forge, root, tmp_path, name, form):
    # These shrink the image so much that a small one leaves batch norm too few pixels.
    size = 224 if "Inception" in name else 128
    script = root / "bench" / "make_case.py"
    subprocess.run(
        [sys.executable, script, name, f"--size={size}", "--out", tmp_path, *form], check=True
    )
    forge("verify", "--case", tmp_path / name)
    shutil.rmtree(tmp_path / name)
