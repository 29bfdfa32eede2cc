#include "runtime/kernels/conv/indirection.h"

#include "runtime/kernels/common/number.h"

namespace forge::rt {
namespace {

// Whole cache lines, so that no two workers write to the same one.
Dim line_bytes(Dim count, Dim element) {
  constexpr Dim kLine = 64;
  return dim_product(dim_sum(dim_product(count, element), kLine - 1) / kLine, kLine);
}

void go_to_next_row(const Window& window, Window::Place& place) {
  place.at[2] = 0;
  for (int i = 1; i >= 0; --i) {
    if (++place.at[i] < window.axes[i].output) return;
    place.at[i] = 0;
  }
  ++place.image;
}

}  // namespace

IndirectionBuffer::IndirectionBuffer(const Window& window, Dim channels, bool whole_rows)
    : Indirection{locate_tile},
      unpadded_(window),
      window_(window),
      span_(whole_rows ? window.axes[2].size : 1),
      positions_(window.kernel_size() / span_),
      kc_(dim_product(span_, channels)),
      zeros_bytes_(line_bytes(kc_, sizeof(float))),
      table_bytes_(line_bytes(positions_, kMaxTileRows * sizeof(float*))) {
  const Dim copied = span_ > 1 ? dim_product(positions_, kc_) : 0;
  worker_bytes_ = dim_sum(table_bytes_, line_bytes(copied, kMaxTileRows * sizeof(float)));
  if (span_ > 1) plan_padded_copy();
}

void IndirectionBuffer::plan_padded_copy() {
  constexpr Dim kSmallImage = 8 * 1024;
  Window padded = window_;
  bool grows = false;
  Dim floats = dim_product(dim_product(padded.batch, padded.axes[0].input), padded.channels);
  for (Window::Axis* axis : {&padded.axes[1], &padded.axes[2]}) {
    if (!is_known(axis->output) || axis->output < 1) return;
    const Dim reach = (axis->output - 1) * axis->stride + (axis->size - 1) * axis->dilation + 1;
    const Dim size = maximum(reach, axis->before + axis->input);
    grows = grows || size > axis->input;
    floats = dim_product(floats, size);
    axis->input = size;
    axis->before = 0;
  }
  if (!grows || !is_known(floats) || floats > kSmallImage) return;
  window_ = padded;
  image_bytes_ = line_bytes(floats, sizeof(float));
}

Dim IndirectionBuffer::shared_bytes() const {
  return dim_sum(dim_sum(zeros_bytes_, image_bytes_), table_bytes_);
}

Dim IndirectionBuffer::scratch_bytes(int threads) const {
  return dim_sum(shared_bytes(), dim_product(worker_bytes_, threads));
}

void IndirectionBuffer::use_scratch(char* scratch) {
  scratch_ = scratch;
  std::memset(scratch, 0, zeros_bytes_ + image_bytes_);
  // A window that is larger than the image always meets padding.
  for (const Window::Axis& axis : window_.axes) {
    if ((axis.size - 1) * axis.dilation >= axis.input) return;
  }
  const auto [planes, rows, columns] = window_.axes;
  const Dim last_start = columns.input - 1 - (columns.size - 1) * columns.dilation + columns.before;
  unpadded_end_ = minimum(last_start / columns.stride + 1, columns.output);
  Dim* offset = offsets();
  for (Dim kz = 0; kz < planes.size; ++kz) {
    for (Dim ky = 0; ky < rows.size; ++ky) {
      const Dim row = kz * planes.dilation * rows.input + ky * rows.dilation;
      for (Dim kx = 0; kx < columns.size; kx += span_) {
        *offset++ = (row * columns.input + kx * columns.dilation) * window_.channels;
      }
    }
  }
}

void IndirectionBuffer::read_from(const float* input, Dim first) {
  input_ = input;
  first_ = first;
  if (image_bytes_ == 0) return;
  auto* copy = reinterpret_cast<float*>(scratch_ + zeros_bytes_);
  input_ = copy;
  const auto [planes, rows, columns] = unpadded_.axes;
  const Dim row_floats = columns.input * window_.channels;
  const Dim padded_floats = window_.axes[2].input * window_.channels;
  copy += rows.before * padded_floats + columns.before * window_.channels;
  for (Dim plane = 0; plane < window_.batch * planes.input; ++plane) {
    for (Dim row = 0; row < rows.input; ++row, input += row_floats) {
      std::memcpy(copy + row * padded_floats, input, row_floats * sizeof(float));
    }
    copy += window_.axes[1].input * padded_floats;
  }
}

TilePointers IndirectionBuffer::locate_tile(const Indirection& source, int worker, Dim first,
                                            int count, int width) {
  const auto& indirection = static_cast<const IndirectionBuffer&>(source);
  char* own = reinterpret_cast<char*>(indirection.offsets()) + indirection.table_bytes_ +
              worker * indirection.worker_bytes_;
  auto** table = reinterpret_cast<const float**>(own);
  auto* copies = reinterpret_cast<float*>(own + indirection.table_bytes_);
  TilePointers rows{table, 1,
                    width * indirection.window_.axes[2].stride * indirection.window_.channels};
  Window::Place place = indirection.window_.place_of(indirection.first_ + first);
  for (int done = 0; done < count; go_to_next_row(indirection.window_, place)) {
    const Dim in_row = indirection.window_.axes[2].output - place.at[2];
    // Pixels that do not exist go on along the last row, where they find the input or padding.
    const int pixels = in_row < count - done ? static_cast<int>(in_row) : width - done;
    const Dim unpadded = indirection.unpadded_pixels(place);
    if (unpadded >= pixels) {
      indirection.locate_unpadded(place, pixels, width, table + done);
    } else {
      indirection.locate_padded(place, pixels, width, table + done,
                                indirection.span_ > 1
                                    ? copies + done * indirection.positions_ * indirection.kc_
                                    : nullptr);
    }
    if (done == 0 && unpadded >= 2 * width) rows.tiles = unpadded / width;
    done += pixels;
  }
  return rows;
}

// How many pixels of the row, from this one on, meet no padding.
Dim IndirectionBuffer::unpadded_pixels(const Window::Place& place) const {
  for (int i = 0; i < kMaxWindowRank; ++i) {
    const Window::Axis& axis = window_.axes[i];
    const Dim first = place.at[i] * axis.stride - axis.before;
    if (first < 0 || first + (axis.size - 1) * axis.dilation >= axis.input) return 0;
  }
  return unpadded_end_ - place.at[2];
}

// locate_padded() for pixels that meet no padding.
void IndirectionBuffer::locate_unpadded(const Window::Place& place, int count, int width,
                                        const float** table) const {
  Dim first = place.image;
  for (int i = 0; i < kMaxWindowRank; ++i) {
    const Window::Axis& axis = window_.axes[i];
    first = first * axis.input + place.at[i] * axis.stride - axis.before;
  }
  const float* pixel = input_ + first * window_.channels;
  const Dim step = window_.axes[2].stride * window_.channels;
  const Dim* const offsets = this->offsets();
  const Dim positions = positions_;
  for (int i = 0; i < count; ++i, pixel += step) {
    const float** entry = table + i;
    for (Dim position = 0; position < positions; ++position, entry += width) {
      *entry = pixel + offsets[position];
    }
  }
}

// For `count` output pixels of one row.
void IndirectionBuffer::locate_padded(const Window::Place& place, int count, int width,
                                      const float** table, float* copies) const {
  const auto [planes, rows, columns] = window_.axes;
  const Dim channels = window_.channels;
  const Dim row_positions = span_ > 1 ? 1 : columns.size;
  const Dim left = place.at[2] * columns.stride - columns.before;
  const Dim last_inside = columns.input - span_;
  const auto* zeros = reinterpret_cast<const float*>(scratch_);
  for (Dim kz = 0; kz < planes.size; ++kz) {
    const Dim z = place.at[0] * planes.stride - planes.before + kz * planes.dilation;
    for (Dim ky = 0; ky < rows.size; ++ky) {
      const Dim y = place.at[1] * rows.stride - rows.before + ky * rows.dilation;
      if (z < 0 || z >= planes.input || y < 0 || y >= rows.input) {
        for (Dim kx = 0; kx < row_positions; ++kx, table += width) {
          for (int i = 0; i < count; ++i) table[i] = zeros;
        }
        continue;
      }
      const float* row =
          input_ + ((place.image * planes.input + z) * rows.input + y) * columns.input * channels;
      for (Dim kx = 0; kx < row_positions; ++kx, table += width) {
        Dim x = left + kx * columns.dilation;
        for (int i = 0; i < count; ++i, x += columns.stride) {
          if (x >= 0 && x <= last_inside) {
            table[i] = row + x * channels;
          } else if (copies == nullptr) {
            table[i] = zeros;
          } else {
            table[i] = copy_edge(row, x, copies);
            copies += kc_;
          }
        }
      }
    }
  }
}

const float* IndirectionBuffer::copy_edge(const float* row, Dim x, float* copy) const {
  const Dim channels = window_.channels;
  const Dim begin = maximum<Dim>(x, 0);
  const Dim end = minimum(x + span_, window_.axes[2].input);
  std::memset(copy, 0, kc_ * sizeof(float));
  if (begin < end) {
    std::memcpy(copy + (begin - x) * channels, row + begin * channels,
                (end - begin) * channels * sizeof(float));
  }
  return copy;
}

}  // namespace forge::rt
