#include "runtime/kernels/reduce/reduce.h"

#include "runtime/kernels/matmul/sharing.h"
#include "runtime/params/reduction_params.h"

namespace forge::rt {
namespace {

constexpr int kMaxPasses = (kMaxRank + 1) / 2 + 1;

struct Pass {
  Dim outer;
  Dim length;
  Dim inner;
};

struct Passes {
  int count = 0;
  Pass list[kMaxPasses] = {};

  // Each pass but the last leaves its result in scratch memory.
  Dim scratch_elements() const {
    Dim total = 0;
    for (int i = 0; i + 1 < count; ++i) total += list[i].outer * list[i].inner;
    return total;
  }
};

Status read_axes(Context& c, bool (&reduced)[kMaxRank]) {
  for (Dim i = 0, count = c.input(1).count(); i < count; ++i) {
    int axis = 0;
    FORGE_TRY(c.resolve_axis(c.input(1).index(i), c.input(0).rank(), axis));
    reduced[axis] = true;
  }
  return Status::ok;
}

// Threads share the pixels of a large image as they do in the convolution that wrote it, so each
// folds those in its own cache. Gives the number of equal parts, which does not depend on theirs.
Dim row_parts(const Pass& pass) {
  constexpr Dim kMinElements = 32 * 1024;
  constexpr Dim kMinParts = 4;
  constexpr Dim kMaxParts = 64;
  if (pass.outer != 1 || pass.inner == 1 || dim_product(pass.length, pass.inner) < kMinElements ||
      !shares_rows(pass.length, pass.inner)) {
    return 1;
  }
  for (Dim parts = kMinParts; parts <= kMaxParts && parts * parts <= pass.length; ++parts) {
    if (pass.length % parts == 0) return parts;
  }
  return 1;
}

// The innermost group goes first.
Passes plan_passes(const Shape& shape, const bool (&reduced)[kMaxRank], Dim results) {
  Passes passes;
  Dim inner = 1;
  for (int end = shape.count() == 0 ? 0 : shape.rank; end > 0;) {
    int begin = end;
    while (begin > 0 && (reduced[begin - 1] || shape[begin - 1] == 1)) --begin;
    const Dim length = shape.count(begin, end);
    if (length > 1) passes.list[passes.count++] = {shape.count(0, begin), length, inner};
    if (begin > 0) inner *= shape[--begin];
    end = begin;
  }
  // Each result is then one element, or the fold of none.
  if (passes.count == 0) passes.list[passes.count++] = {1, shape.count() == 0 ? 0 : 1, results};
  Pass& last = passes.list[passes.count - 1];
  const bool is_image = shape.rank >= 4;
  if (const Dim parts = is_image ? row_parts(last) : 1; parts > 1) {
    passes.list[passes.count++] = {1, parts, last.inner};
    last = {parts, last.length / parts, last.inner};
  }
  return passes;
}

// Many rows of a few elements, such as an image's pixels, would leave vectors mostly empty. So
// this many at a time are taken as one row, and what comes of those is folded again.
constexpr Dim kRowsTogether = 16;
constexpr Dim kMaxNarrowRow = ReductionSlab::kMaxWidth / kRowsTogether;

void fold_narrow_rows(const ReductionSlab& slab, Dim element_bytes, SlabFold fold) {
  alignas(8) char partial[2 * ReductionSlab::kMaxWidth * 8];
  const Dim width = kRowsTogether * slab.inner;
  const Dim row_bytes = slab.inner * element_bytes;
  const Dim rest = slab.length % kRowsTogether;
  for (Dim outer = 0; outer < slab.outer; ++outer) {
    const char* in = static_cast<const char*>(slab.in) + outer * slab.length * row_bytes;
    fold({in, partial, 1, slab.length / kRowsTogether, width, width});
    std::memcpy(partial + kRowsTogether * row_bytes, in + (slab.length - rest) * row_bytes,
                rest * row_bytes);
    fold({partial, static_cast<char*>(slab.out) + outer * row_bytes, 1, kRowsTogether + rest,
          slab.inner, slab.inner});
  }
}

void run_pass(Context& c, const Pass& pass, const char* in, char* out, SlabFold fold,
              SlabFold fold_few) {
  constexpr Dim kWidth = ReductionSlab::kMaxWidth;
  if (fold_few != nullptr && pass.length <= 4 && pass.inner <= 4) fold = fold_few;
  const bool is_narrow = pass.inner > 1 && pass.inner <= kMaxNarrowRow &&
                         pass.length >= 8 * kRowsTogether && !c.uses_reference();
  const auto size = static_cast<Dim>(element_size(c.input(0).dtype));
  const Dim strips = (pass.inner + kWidth - 1) / kWidth;
  const Dim cost = pass.length * (strips == 1 ? pass.inner : kWidth);
  c.parallel_for(pass.outer * strips, 2 * cost + 1, [&](Dim begin, Dim end, int) {
    const Dim together = strips == 1 ? end - begin : 1;
    for (Dim item = begin; item < end; item += together) {
      const Dim outer = item / strips;
      const Dim column = item % strips * kWidth;
      const Dim rest = pass.inner - column;
      const Dim first = pass.length == 0 ? 0 : outer * pass.length * pass.inner + column;
      const ReductionSlab slab{in + first * size, out + (outer * pass.inner + column) * size,
                               together,          pass.length,
                               pass.inner,        rest < kWidth ? rest : kWidth};
      is_narrow ? fold_narrow_rows(slab, size, fold) : fold(slab);
    }
  });
}

}  // namespace

// Of a reduction of input 0 over the axes in input 1, with ReduceParams.
Status reduce_shape(Context& c) {
  bool reduced[kMaxRank] = {};
  FORGE_TRY(read_axes(c, reduced));
  const Shape& shape = c.input(0).shape;
  const bool keep_dims = c.params<ReduceParams>().keep_dims != 0;
  Shape result;
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (!reduced[axis] || keep_dims) result.push(reduced[axis] ? 1 : shape[axis]);
  }
  c.output(0).shape = result;
  if (shape.is_known()) {
    const Dim elements = plan_passes(shape, reduced, result.count()).scratch_elements();
    c.reserve_scratch(dim_product(elements, element_size(c.input(0).dtype)));
  }
  return Status::ok;
}

Status reduce_slabs(Context& c, SlabFold fold, SlabFold fold_few) {
  bool reduced[kMaxRank] = {};
  FORGE_TRY(read_axes(c, reduced));
  const Passes passes = plan_passes(c.input(0).shape, reduced, c.output(0).count());
  const char* in = c.input(0).as<char>();
  char* scratch = c.scratch<char>();
  for (int i = 0; i + 1 < passes.count; ++i) {
    run_pass(c, passes.list[i], in, scratch, fold, fold_few);
    in = scratch;
    scratch += passes.list[i].outer * passes.list[i].inner * element_size(c.input(0).dtype);
  }
  run_pass(c, passes.list[passes.count - 1], in, c.output(0).as<char>(), fold, fold_few);
  return Status::ok;
}

}  // namespace forge::rt
