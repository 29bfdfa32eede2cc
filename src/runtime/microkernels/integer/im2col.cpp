#include "runtime/microkernels/integer/im2col.h"

#include "runtime/microkernels/integer/packed_rows.h"

namespace forge::rt::FORGE_ISA {
namespace {

// Some neighbours in a row of the output, and the input columns under their windows.
struct PatchRun {
  Dim first_row;  // among the packed ones
  Dim count;
  Dim x;  // may be padding
  Dim columns;
};

// Where the patches go. If a run of bytes cannot be packed at any place in a row, they first go to
// plain rows.
struct PatchTarget {
  void* rows;
  Dim stride;
  bool is_packed;
};

// Writes `Vectors` times 16 elements of each patch, from `k` on.
template <int Vectors>
FORGE_INLINE void copy_vectors(const int8_t* from, Dim step, const PatchRun& run,
                               const PatchTarget& target, Dim k) {
  const Dim stride = target.stride;
  void* rows = target.rows;
  const Dim end = run.first_row + run.count;
  if (kPackUnit > 1 && !target.is_packed) {
    FORGE_NO_UNROLL
    for (Dim row = run.first_row; row < end; ++row, from += step) {
      std::memcpy(static_cast<int8_t*>(rows) + row * stride + k, from, Vectors * kPanel);
    }
    return;
  }
  FORGE_NO_UNROLL
  for (Dim row = run.first_row; row < end; ++row, from += step) {
    pack_vectors<Vectors>(packed_row(rows, stride, row), k, from);
  }
}

// Each patch's `length` elements lie `step` after those of the one before. It reads and writes up
// to 15 more. With a step of 0, the source is kMinLineBytes of one value.
FORGE_INLINE void copy_to_patches(const int8_t* from, Dim step, Dim length, const PatchRun& run,
                                  const PatchTarget& target, Dim k) {
  for (; length > 3 * kPanel; length -= 4 * kPanel, k += 4 * kPanel) {
    copy_vectors<4>(from, step, run, target, k);
    if (step != 0) from += 4 * kPanel;
  }
  if (length > 2 * kPanel) {
    copy_vectors<3>(from, step, run, target, k);
  } else if (length > kPanel) {
    copy_vectors<2>(from, step, run, target, k);
  } else if (length > 0) {
    copy_vectors<1>(from, step, run, target, k);
  }
}

// It writes up to 15 bytes more.
FORGE_INLINE void fill_padding(int8_t* to, Dim count, int8_t padding) {
  FORGE_NO_UNROLL
  for (Dim i = 0; i < count; i += kPanel) store_bytes(to + i, splat_bytes(padding));
}

// Copies a run's columns of one input row to the line, with their padding.
FORGE_INLINE void copy_to_line(const Patches& patches, const int8_t* row, const PatchRun& run) {
  const Dim width = patches.group_channels;
  const auto [begin, end] = columns_inside(patches.axes[2], run.x, run.columns);
  fill_padding(patches.line, begin * width, patches.padding);
  const Dim together = width == patches.channels ? end - begin : 1;
  for (Dim i = begin; i < end; i += together) {
    copy_bytes(patches.line + i * width, row + (run.x + i) * patches.channels, together * width);
  }
  fill_padding(patches.line + end * width, (run.columns - end) * width, patches.padding);
}

// One row of the window, from `k` on. The input row is null if it is padding.
FORGE_INLINE void copy_window_row(const Patches& patches, const int8_t* row, const PatchRun& run,
                                  const PatchTarget& target, Dim k) {
  const SlidingAxis& across = patches.axes[2];
  const Dim width = patches.group_channels;
  const int8_t* from = patches.line;
  Dim pixel = width;
  if (row == nullptr) {
    fill_padding(patches.line, kMinLineBytes, patches.padding);
    pixel = 0;
  } else if (run.x < 0 || run.x + run.columns > across.input ||
             patches.input_end - row < (run.x + run.columns) * patches.channels + kPanel) {
    copy_to_line(patches, row, run);
  } else {
    pixel = patches.channels;
    from = row + run.x * pixel;
  }
  const Dim together = width == patches.channels && across.dilation == 1 ? across.size : 1;
  for (Dim kx = 0; kx < across.size; kx += together) {
    copy_to_patches(from + kx * across.dilation * pixel, across.stride * pixel, together * width,
                    run, target, k + kx * width);
  }
}

}  // namespace

void pack_patches(const Patches& shared, Range pixels, const QGemmScratch& scratch,
                  PackedRows& packed) {
  const Patches patches = shared;  // a copy, which no store can change
  const auto& [depth, down, across] = patches.axes;
  const Dim row_k = across.size * patches.group_channels;
  const Dim k = depth.size * down.size * row_k;
  const Dim stride = packed_row_elements(k);
  const Dim rows = pixels.end - pixels.begin;
  packed = {scratch.rows, stride};
  // Where it matters, an element is one byte, so half of the memory for the rows is spare.
  const bool is_packed = patches.group_channels % kPackUnit == 0;
  int8_t* plain_rows = static_cast<int8_t*>(scratch.rows) + (rows + rows % 2) * stride;
  const PatchTarget target = {is_packed ? scratch.rows : plain_rows, stride, is_packed};

  Dim column = pixels.begin % across.output;
  Dim line = pixels.begin / across.output;
  Dim plane = line / down.output;
  line %= down.output;
  for (Dim done = 0; done < rows; column = 0) {
    const Dim count = smaller(across.output - column, rows - done);
    const PatchRun run = {done, count, column * across.stride - across.before,
                          (count - 1) * across.stride + (across.size - 1) * across.dilation + 1};
    const Dim image = depth.output == 1 ? plane : plane / depth.output;
    for (Dim kz = 0; kz < depth.size; ++kz) {
      const Dim z =
          (plane - image * depth.output) * depth.stride - depth.before + kz * depth.dilation;
      for (Dim ky = 0; ky < down.size; ++ky) {
        const Dim y = line * down.stride - down.before + ky * down.dilation;
        const int8_t* row = nullptr;
        if (z >= 0 && z < depth.input && y >= 0 && y < down.input) {
          const Dim index = (image * depth.input + z) * down.input + y;
          row = patches.input + index * across.input * patches.channels;
        }
        copy_window_row(patches, row, run, target, (kz * down.size + ky) * row_k);
      }
    }
    done += count;
    if (++line == down.output) {
      line = 0;
      ++plane;
    }
  }
  if (is_packed) return;
  for (Dim r = 0; r < rows; ++r) {
    pack_row(packed_row(scratch.rows, stride, r), plain_rows + r * stride, k);
  }
}

}  // namespace forge::rt::FORGE_ISA
