#pragma once

#include "runtime/context.h"
#include "runtime/kernels/common/number.h"
#include "runtime/microkernels/panels.h"
#include "runtime/pieces.h"

// How threads divide a GEMM.
namespace forge::rt {

// Every instruction set's widest tile goes evenly into this.
constexpr Dim kColumnUnit = 64;

// Threads share out the larger operand, so that each reads all of only the smaller one. Rows are
// favoured, as each thread may still have its own from the step before.
inline bool shares_rows(Dim rows, Dim columns) {
  return rows >= columns / 4 || columns <= kColumnUnit;
}

// Calls work(rows, columns, worker) for parts that cover the output. `cost` is that of an element.
template <typename Work>
void share_gemm(Context& c, Dim rows, Range columns, Dim cost, Dim row_unit, const Work& work) {
  // A thread's share comes in pieces, of which a faster thread can take some over.
  constexpr Dim kMaxPieces = 4;
  constexpr Dim kMinSharedRows = 48;
  const Dim width = columns.end - columns.begin;
  const bool by_rows = shares_rows(rows, width);
  const Dim total = by_rows ? rows : width;
  const Dim unit = by_rows ? row_unit : kPanel;
  const Dim units = divide_up(total, unit);
  const Dim threads = c.threads();
  const Dim each = minimum(total / threads / (by_rows ? kMinSharedRows : kColumnUnit), kMaxPieces);
  const Dim pieces = minimum(maximum<Dim>(each, 1) * threads, units);
  const Dim piece_cost = dim_product(cost, rows * width / maximum<Dim>(pieces, 1));
  c.parallel_for(pieces, piece_cost, [&](Dim begin, Dim end, int worker) {
    const Range share{piece_start(units, pieces, begin) * unit,
                      minimum(piece_start(units, pieces, end) * unit, total)};
    const Range shifted{columns.begin + share.begin, columns.begin + share.end};
    work(by_rows ? share : Range{0, rows}, by_rows ? columns : shifted, worker);
  });
}

}  // namespace forge::rt
