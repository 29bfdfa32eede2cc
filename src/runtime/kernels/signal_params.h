#pragma once

#include <cstdint>

namespace forge::rt {

struct FourierParams {
  int32_t axes;  // it runs over this many of the last
};

// -1 takes as many as the file has.
struct DecodeWavParams {
  int32_t channels;
  int32_t samples;
};

struct SpectrogramParams {
  int32_t window;
  int32_t stride;
  int32_t squared;
};

struct MfccParams {
  float lowest_hertz;
  float highest_hertz;
  int32_t bands;
  int32_t coefficients;
};

}  // namespace forge::rt
