#include "runtime/microkernels/widen_panels.h"

#include "runtime/microkernels/widening.h"

namespace forge::rt::FORGE_ISA {
namespace {

constexpr Dim kWideningPrefetchBytes = 2048;

template <Encoding Kind>
void widen_panels_of(const CompactMatrix& matrix, Range panels, float* to) {
  using Rows = Codes<Kind>;
  const uint8_t* from = matrix.panels + panels.begin * matrix.panel_bytes;
  for (Dim panel = panels.begin; panel < panels.end; ++panel) {
    for (Dim left = matrix.k_size; left > 0; left -= matrix.format.group_size) {
      PanelRow scales{};
      PanelRow zero_points{};
      if constexpr (Kind != Encoding::fp16) {
        scales = group_scales(matrix, from);
        zero_points = group_zero_points(matrix, from);
        from += matrix.head_bytes;
      }
      const auto put = [&](const PanelRow& row) {
        FORGE_UNROLL
        for (int v = 0; v < kPanelVectors; ++v, to += kLanes) {
          store(to, Kind == Encoding::fp16
                        ? row.at[v]
                        : pmul(psub(row.at[v], zero_points.at[v]), scales.at[v]));
        }
      };
      FORGE_NO_UNROLL
      for (Dim rows = min(left, matrix.format.group_size); rows > 0; rows -= Rows::kRows) {
        prefetch(reinterpret_cast<const float*>(from + kWideningPrefetchBytes));
        put(Rows::template widen<0>(from));
        if (Rows::kRows == 2 && rows > 1) put(Rows::template widen<1>(from));
        from += Rows::kBytes;
      }
    }
  }
}

}  // namespace

void widen_panels(const CompactMatrix& matrix, Range panels, float* to) {
  switch (matrix.format.encoding) {
    case Encoding::fp16:
      return widen_panels_of<Encoding::fp16>(matrix, panels, to);
    case Encoding::int8:
      return widen_panels_of<Encoding::int8>(matrix, panels, to);
    case Encoding::int4:
      return widen_panels_of<Encoding::int4>(matrix, panels, to);
  }
}

}  // namespace forge::rt::FORGE_ISA
