#pragma once

#include "runtime/params/fields.h"

namespace forge::rt {

struct ResizeParams {
  int32_t align_corners;
  int32_t half_pixel_centers;
  FORGE_FIELDS(align_corners, half_pixel_centers)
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
