#pragma once

#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/window.h"

namespace forge::rt {

// The largest values in one output pixel's window, for some neighbouring channels, and where they
// lie. The first of equal values wins, and so does a NaN that comes first.
template <typename T>
struct WindowMaxima {
  static constexpr Dim kMaxChannels = 64;

  Dim first;  // channel
  Dim count;
  bool is_empty;  // the window is all padding
  T values[kMaxChannels];
  Dim places[kMaxChannels];
};

// Calls visit(maxima) for all channels. A value is value(kernel position, input pixel, channel),
// and a place is place(kernel position, input pixel).
template <typename T, typename Value, typename Place, typename Visit>
void for_each_maxima(const Window& window, Dim pixel, Value value, Place place,
                     const Visit& visit) {
  WindowMaxima<T> best;
  for (Dim first = 0; first < window.channels; first += best.kMaxChannels) {
    const Dim count = minimum(best.kMaxChannels, window.channels - first);
    best.first = first;
    best.count = count;
    best.is_empty = true;
    for_each_kernel_position(window, pixel, [&](Dim position, Dim source) {
      const Dim here = place(position, source);
      if (best.is_empty) {
        for (Dim i = 0; i < count; ++i) best.values[i] = value(position, source, first + i);
        for (Dim i = 0; i < count; ++i) best.places[i] = here;
        best.is_empty = false;
        return;
      }
      for (Dim i = 0; i < count; ++i) {
        // A mask, as no branch could be predicted.
        const T next = value(position, source, first + i);
        const Dim wins = -Dim{next > best.values[i]};
        best.places[i] ^= (best.places[i] ^ here) & wins;
        best.values[i] = next > best.values[i] ? next : best.values[i];
      }
    });
    visit(best);
  }
}

// For a max pool, whose places are input pixels.
template <typename T, typename Visit>
void for_each_pooled(const Window& window, const T* x, Dim pixel, const Visit& visit) {
  const Dim channels = window.channels;
  for_each_maxima<T>(
      window, pixel, [=](Dim, Dim source, Dim channel) { return x[source * channels + channel]; },
      [](Dim, Dim source) { return source; }, visit);
}

}  // namespace forge::rt
