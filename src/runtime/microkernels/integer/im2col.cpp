#include "runtime/microkernels/integer/im2col.h"

#include "runtime/microkernels/integer/packed_rows.h"

namespace forge::rt::FORGE_ISA {
namespace {

// The kernel positions that are not padding, of a window that starts at `first`.
FORGE_INLINE Range positions_inside(const SlidingAxis& axis, Dim first) {
  const Dim last = first + (axis.size - 1) * axis.dilation;
  Range inside = {first < 0 ? -first : 0, last < axis.input ? axis.size : axis.input - first};
  if (axis.dilation == 1) return inside;
  inside.begin = (inside.begin + axis.dilation - 1) / axis.dilation;
  if (last >= axis.input) inside.end = (inside.end + axis.dilation - 1) / axis.dilation;
  return inside;
}

// A row of output pixels.
struct PatchRow {
  Dim first_pixel;  // of the input, at column 0 of the windows' first row, which may be padding
  Range planes;     // the kernel positions that are not padding
  Range rows;
};

// For any patch. `x` is the input column at which its window starts.
FORGE_NO_INLINE void gather_with_padding(const Patches& patches, const PatchRow& row, Dim x,
                                         int8_t* to) {
  const auto& [depth, down, across] = patches.axes;
  const Dim width = patches.group_channels;
  const Bytes padding = splat_bytes(patches.padding);
  const Dim k = patches.runs * patches.run_length;
  for (Dim i = 0; i < k; i += kPanel) store_bytes(to + i, padding);

  const Range columns = positions_inside(across, x);
  if (columns.begin >= columns.end) return;
  const Dim together = patches.run_length == width ? 1 : columns.end - columns.begin;
  for (Dim kz = row.planes.begin; kz < row.planes.end; ++kz) {
    for (Dim ky = row.rows.begin; ky < row.rows.end; ++ky) {
      const Dim line = kz * depth.dilation * down.input + ky * down.dilation;
      const Dim pixel = row.first_pixel + line * across.input + x;
      int8_t* to_line = to + (kz * down.size + ky) * across.size * width;
      for (Dim kx = columns.begin; kx < columns.end; kx += together) {
        copy_bytes(to_line + kx * width,
                   patches.input + (pixel + kx * across.dilation) * patches.channels,
                   together * width);
      }
    }
  }
}

// For `count` patches that lie wholly inside, with room to read past each run.
FORGE_NO_INLINE void pack_inner_patches(const Patches& patches, const int8_t* from, Dim count,
                                        const QGemmScratch& scratch, Dim first_row) {
  const Dim runs = patches.runs;
  const Dim length = patches.run_length;
  const Dim* offsets = patches.run_offsets;
  const Dim step = patches.axes[2].stride * patches.channels;
  const Dim stride = packed_row_elements(runs * length);
  void* rows = scratch.rows;
  int8_t* one_row = scratch.one_row;
  for (Dim i = 0; i < count; ++i) {
    Operand* to = packed_row(rows, stride, first_row + i);
    const int8_t* patch = from + i * step;
    if (length % kPackUnit != 0) {
      for (Dim run = 0; run < runs; ++run) {
        FORGE_NO_UNROLL
        for (Dim at = 0; at < length; at += kPanel) {
          store_bytes(one_row + run * length + at, load_bytes(patch + offsets[run] + at));
        }
      }
      pack_run(to, 0, one_row, runs * length);
    } else if (length <= kPanel) {
      FORGE_NO_UNROLL
      for (Dim run = 0; run < runs; ++run) pack_16(to, run * length, patch + offsets[run]);
    } else {
      for (Dim run = 0; run < runs; ++run) pack_run(to, run * length, patch + offsets[run], length);
    }
  }
}

// The output columns whose patches pack_inner_patches() can take.
Range inner_columns(const Patches& patches, const PatchRow& row) {
  const auto& [depth, down, across] = patches.axes;
  if (row.planes.end - row.planes.begin != depth.size || row.rows.end - row.rows.begin != down.size) {
    return {0, 0};
  }
  const Dim read = patches.run_offsets[patches.runs - 1] + patches.run_length + kPanel;
  const Dim bytes_left = patches.input_end - patches.input - row.first_pixel * patches.channels;
  Dim last_start = across.input - 1 - (across.size - 1) * across.dilation;
  if (bytes_left < read + last_start * patches.channels) {
    last_start = bytes_left < read ? -1 : (bytes_left - read) / patches.channels;
  }
  if (last_start < 0) return {0, 0};
  if (across.stride == 1) return {across.before, last_start + across.before + 1};
  return {(across.before + across.stride - 1) / across.stride,
          (last_start + across.before) / across.stride + 1};
}

}  // namespace

void pack_patches(const Patches& patches, Range pixels, const QGemmScratch& scratch,
                  PackedRows& packed) {
  const auto& [depth, down, across] = patches.axes;
  const Dim k = patches.runs * patches.run_length;
  packed = {scratch.rows, packed_row_elements(k)};
  Dim column = pixels.begin % across.output;
  Dim line = pixels.begin / across.output;
  for (Dim done = 0; done < pixels.end - pixels.begin; ++line, column = 0) {
    const Dim plane = line / down.output;
    const Dim z = plane % depth.output * depth.stride - depth.before;
    const Dim y = line % down.output * down.stride - down.before;
    const PatchRow row = {((plane / depth.output * depth.input + z) * down.input + y) * across.input,
                          positions_inside(depth, z), positions_inside(down, y)};
    const Range inner = inner_columns(patches, row);
    const Dim end = smaller(across.output, column + pixels.end - pixels.begin - done);
    while (column < end) {
      const Dim x = column * across.stride - across.before;
      Dim count = 1;
      if (column >= inner.begin && column < inner.end) {
        count = smaller(inner.end, end) - column;
        pack_inner_patches(patches, patches.input + (row.first_pixel + x) * patches.channels, count,
                           scratch, done);
      } else {
        gather_with_padding(patches, row, x, scratch.one_row);
        pack_run(packed_row(scratch.rows, packed.stride, done), 0, scratch.one_row, k);
      }
      column += count;
      done += count;
    }
  }
}

}  // namespace forge::rt::FORGE_ISA
