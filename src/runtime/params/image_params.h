#pragma once

#include "runtime/params/fields.h"

namespace forge::rt {

// Where a band of rows lies, in an image that is resized from one height to another.
struct ResizedBand {
  int32_t input_height;
  int32_t output_height;  // 0 if the operands are whole images
  int32_t first_input_row;
  int32_t first_output_row;
  FORGE_FIELDS(input_height, output_height, first_input_row, first_output_row)
};

struct ResizeParams {
  int32_t align_corners;
  int32_t half_pixel_centers;
  // Nearest neighbour: coordinates are divided by output / input, and not multiplied by its
  // inverse. The two round differently.
  int32_t divides_by_scale = 0;
  // An output of one pixel is read at the input's first pixel, and not at its centre.
  int32_t single_pixel_at_origin = 0;
  ResizedBand band = {};  // for ResizeBilinear
  FORGE_FIELDS(align_corners, half_pixel_centers, divides_by_scale, single_pixel_at_origin, band)
};

FORGE_ENUM(Interpolation, nearest, linear, cubic)

// Interpolate(x, size, scale, region) resizes one axis. A scale of 0 stands for the ratio of the
// sizes. The region is the start and the end of a crop, as fractions of the axis.
struct InterpolateParams {
  // How an output position becomes an input coordinate.
  FORGE_MEMBER_ENUM(Coordinates, half_pixel, half_pixel_symmetric, pytorch_half_pixel,
                    half_pixel_unshifted, align_corners, asymmetric, crop)
  // How a coordinate becomes the nearest position. The last is up when shrinking, and else down.
  FORGE_MEMBER_ENUM(Rounding, half_down, half_up, down, up, by_scale)

  int32_t axis;
  Interpolation interpolation;
  Coordinates coordinates;
  Rounding rounding;
  int32_t antialias;
  int32_t excludes_outside;  // otherwise the edge is repeated
  float cubic_coefficient;
  float outside_value;  // where a crop leaves the input
  FORGE_FIELDS(axis, interpolation, coordinates, rounding, antialias, excludes_outside,
               cubic_coefficient, outside_value)
};

// GridSample(x, grid) reads [batch, axes..., channels] at the points of [batch, ..., coordinates].
// A point's first coordinate is along the last of those axes.
struct GridSampleParams {
  // What -1 and 1 stand for: the outer pixels' edges, or their centres. Or a unit is a pixel.
  FORGE_MEMBER_ENUM(Units, edges, centers, pixels)
  FORGE_MEMBER_ENUM(Padding, zeros, border, reflection)

  Interpolation interpolation;
  Units units;
  Padding padding;
  FORGE_FIELDS(interpolation, units, padding)
};

// RoiAlign and MaxRoiPool take NHWC images, regions of (x1, y1, x2, y2), and each region's image.
struct RoiParams {
  int32_t height;
  int32_t width;
  float scale;  // of the regions' coordinates
  // The rest are for RoiAlign.
  int32_t samples;  // along each axis of a bin, or 0 for one in each pixel
  int32_t half_pixel;
  int32_t takes_max;
  FORGE_FIELDS(height, width, scale, samples, half_pixel, takes_max)
};

FORGE_ENUM(ResampleFilter, lanczos3, lanczos1, lanczos5, gaussian, box, triangle, keys_cubic,
           mitchell_cubic)

struct ScaleAndTranslateParams {
  ResampleFilter filter;
  int32_t antialias;
  FORGE_FIELDS(filter, antialias)
};

struct CropAndResizeParams {
  int32_t nearest;
  float outside_value;
  FORGE_FIELDS(nearest, outside_value)
};

// What a projective transform reads outside the image.
FORGE_ENUM(FillMode, constant, reflect, wrap, nearest)

struct ProjectiveParams {
  int32_t nearest;
  FillMode fill_mode;
  FORGE_FIELDS(nearest, fill_mode)
};

// Each pair is (height, width).
struct PatchParams {
  int32_t size[2];
  int32_t stride[2];
  int32_t rate[2];
  int32_t pads_to_same;
  FORGE_FIELDS(size, stride, rate, pads_to_same)
};

struct NmsParams {
  int32_t pads_to_limit;
  FORGE_FIELDS(pads_to_limit)
};

struct DetectionParams {
  int32_t classes;
  int32_t max_detections;
  int32_t classes_per_detection;  // the outputs have this many places for each detection
  int32_t suppresses_by_class;    // otherwise a box suppresses those of any class
  int32_t detections_per_class;
  float score_threshold;
  float iou_threshold;
  float scales[4];  // by which a box's encoding is divided

  FORGE_FIELDS(classes, max_detections, classes_per_detection, suppresses_by_class,
               detections_per_class, score_threshold, iou_threshold, scales)
};

struct CombinedNmsParams {
  int32_t pads_per_class;
  int32_t clips_boxes;
  FORGE_FIELDS(pads_per_class, clips_boxes)
};

}  // namespace forge::rt
