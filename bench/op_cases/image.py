"""Resizing, warping and colours."""

from . import sweep
from .operands import FEATURES, PHOTO, boxes, floats, given, ints

photo, features = floats(*PHOTO, low=0, high=1), floats(*FEATURES)
small = floats(1, 224, 224, 3, low=0, high=1)

RESIZES = "ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor"
sweep(RESIZES, photo, [224, 224])
sweep(RESIZES, small, [448, 448])
sweep(RESIZES, features, [112, 112])
sweep(RESIZES, ints(*PHOTO, high=256, dtype="uint8"), [224, 224])
sweep("ResizeBicubic ResizeBilinear", floats(1, 256, 256, 1), [512, 512], half_pixel_centers=True)
sweep("ResizeBicubic", photo, [224, 224], half_pixel_centers=True)
for kernel in "lanczos3", "triangle":
    sweep("ScaleAndTranslate", photo, [240, 320], [0.5, 0.5], [0.0, 0.0], kernel)

sweep("CropAndResize", features, boxes(64), ints(64, high=1), [14, 14])
sweep("CropAndResize", photo, boxes(8), ints(8, high=1), [112, 112])
sweep("CropAndResize", photo, boxes(8), ints(8, high=1), [112, 112], "nearest")
TURN = given([[0.9, -0.2, 20, 0.2, 0.9, -10, 0, 0]], "float32")
sweep("ImageProjectiveTransformV2", small, TURN, [224, 224], "BILINEAR")
sweep("ImageProjectiveTransformV3", small, TURN, [224, 224], 0.0, "NEAREST", "REFLECT")
sweep("ExtractImagePatches", small, [1, 16, 16, 1], [1, 16, 16, 1], [1] * 4, "VALID")
sweep("ExtractImagePatches", features, [1, 3, 3, 1], [1] * 4, [1] * 4, "SAME")

sweep("AdjustContrastv2 AdjustHue AdjustSaturation", small, floats(low=0.2, high=0.8))
sweep("HSVToRGB RGBToHSV", small)
sweep("DrawBoundingBoxes", photo, boxes(1, 20))
sweep("DrawBoundingBoxesV2", photo, boxes(1, 20), floats(4, 3))
