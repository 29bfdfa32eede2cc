// One head at a time, and within it a block of queries, so that the scores stay in the cache. The
// operands are read where they lie, through strides.
#include <cmath>

#include "runtime/kernel.h"
#include "runtime/kernels/common/broadcast.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/kernels/matmul/blocking.h"
#include "runtime/kernels/matmul/dense_gemm.h"
#include "runtime/kernels/matmul/packing.h"
#include "runtime/kernels/nn/softmax.h"
#include "runtime/microkernels/one_query.h"
#include "runtime/microkernels/vector_math.h"
#include "runtime/params/attention_params.h"
#include "runtime/pieces.h"

namespace forge::rt {
namespace {

constexpr int kOperands = AttentionParams::kOperands;
constexpr int kQuery = 0;
constexpr int kKey = 1;
constexpr int kValue = 2;
// A multiple of every tile's height.
constexpr Dim kBlockRows = 48;
// Fewer queries, as a decoder has, do not repay packing the keys and the values.
constexpr Dim kMinQueriesToPack = 4;

using Term = AttentionParams::Term;

struct Sizes {
  Shape scores;  // [batch..., queries, keys]
  Dim k_size;    // of a query and a key
  Dim width;     // of a value
  bool packs = true;

  Dim queries() const { return scores[scores.rank - 2]; }
  Dim keys() const { return scores.back(); }
  Dim key_floats() const { return packs ? packed_shape(k_size, keys()).count() : 0; }
  Dim value_floats() const { return packs ? packed_shape(keys(), width).count() : 0; }
  Dim block_rows() const { return packs ? kBlockRows : kMinQueriesToPack; }
  Dim floats_per_thread() const {
    return dim_sum(dim_sum(key_floats(), value_floats()),
                   dim_product(block_rows(), dim_sum(k_size, keys())));
  }
};

Shape permuted(const Shape& shape, const int32_t* order) {
  Shape result;
  for (int axis = 0; axis < shape.rank; ++axis) result.push(shape[order[axis]]);
  return result;
}

bool is_permutation(const int32_t* order, int rank) {
  unsigned seen = 0;
  for (int axis = 0; axis < rank; ++axis) {
    if (order[axis] >= 0 && order[axis] < rank) seen |= 1U << order[axis];
  }
  return seen == (1U << rank) - 1;
}

DType type_of(Term::Kind kind) {
  const bool is_mask = kind == Term::Kind::keep_where || kind == Term::Kind::fill_where;
  return is_mask ? DType::boolean : DType::f32;
}

bool is_valid(const Context& c, const AttentionParams& params) {
  const int rank = c.input(0).rank();
  bool valid = rank >= 2 && c.input_count() <= kOperands + AttentionParams::kMaxTerms &&
               is_permutation(params.output_order, rank) &&
               params.output_order[rank - 1] == rank - 1;
  for (int i = 0; valid && i < c.input_count(); ++i) {
    valid = i < kOperands ? c.input(i).rank() == rank && is_permutation(params.orders[i], rank)
                          : c.input(i).rank() <= rank &&
                                c.input(i).dtype == type_of(params.terms[i - kOperands].kind);
  }
  return valid && (params.group_size == 0 || (params.group_size > 0 && rank > 2)) &&
         params.terms_before_softmax >= 0 &&
         params.terms_before_softmax <= c.input_count() - kOperands;
}

Status find_sizes(Context& c, const AttentionParams& params, Sizes& sizes) {
  const Shape query = permuted(c.input(kQuery).shape, params.orders[kQuery]);
  Shape key = permuted(c.input(kKey).shape, params.orders[kKey]);
  Shape value = permuted(c.input(kValue).shape, params.orders[kValue]);
  const int last = query.rank - 1;
  if (params.group_size != 0) {
    key[last - 2] = dim_product(key[last - 2], params.group_size);
    value[last - 2] = dim_product(value[last - 2], params.group_size);
  }
  const auto with_matrix = [&](Shape shape, Dim rows, Dim columns) {
    shape[last - 1] = rows;
    shape[last] = columns;
    return shape;
  };
  sizes = {with_matrix(query, query[last - 1], 1), query[last], value[last]};
  bool fits = may_equal(query[last], key[last]) &&
              broadcast_into(sizes.scores, with_matrix(key, 1, key[last - 1])) &&
              broadcast_into(sizes.scores, with_matrix(value, 1, 1));
  for (int i = kOperands; i < c.input_count(); ++i) {
    if (fits && !broadcast_into(sizes.scores, c.input(i).shape)) {
      return c.fail("shapes {} and {} do not broadcast together", {sizes.scores, c.input(i).shape});
    }
  }
  sizes.packs = c.uses_reference() || sizes.queries() >= kMinQueriesToPack ||
                params.orders[kKey][last] != last || params.orders[kValue][last] != last;
  if (fits && may_equal(sizes.keys(), value[last - 1])) return Status::ok;
  return c.fail("queries of {}, keys of {} and values of {} are incompatible", {query, key, value});
}

Shape result_shape(const Sizes& sizes) {
  Shape shape = sizes.scores;
  shape[shape.rank - 1] = sizes.width;
  return shape;
}

// One matrix of a batch.
struct Matrix {
  Dim first;
  Dim row_step;
  Dim step;
};

class Heads {
 public:
  Heads(Context& c, const AttentionParams& params, const Sizes& sizes)
      : c_(c), params_(params), sizes_(sizes), rank_(sizes.scores.rank) {
    for (int i = 0; i < c.input_count(); ++i) {
      const Shape& shape = c.input(i).shape;
      const Shape dense = strides_of(shape);
      for (int axis = 0; axis < shape.rank; ++axis) {
        const int from = i < kOperands ? params.orders[i][axis] : axis;
        strides_[i][axis + rank_ - shape.rank] = shape[from] == 1 ? 0 : dense[from];
      }
    }
    const Shape dense = strides_of(c.output(0).shape);
    for (int axis = 0; axis < rank_; ++axis) {
      strides_[kOutput][params.output_order[axis]] = dense[axis];
    }
  }

  void run() const {
    const Dim queries = sizes_.queries();
    const Dim rows = sizes_.scores.count(0, rank_ - 1);
    // A share packs the keys and values of each head that it touches, so there are few shares.
    const Dim shares = minimum<Dim>(c_.threads(), rows);
    const Dim cost =
        dim_product(dim_product(rows / shares, sizes_.keys()), sizes_.k_size + sizes_.width + 16);
    c_.parallel_for(shares, cost, [&](Dim begin, Dim end, int worker) {
      const Range share{piece_start(rows, shares, begin), piece_start(rows, shares, end)};
      for (Dim row = share.begin; row < share.end;) {
        const Dim query = row % queries;
        const Dim left = minimum(queries - query, share.end - row);
        const Dim even = round_up(divide_up(left, divide_up(left, kBlockRows)), kMaxTileRows);
        const Dim count = minimum(even, left);
        attend(row / queries, {query, query + count}, query == 0 || row == share.begin, worker);
        row += count;
      }
    });
  }

 private:
  static constexpr int kOutput = kOperands + AttentionParams::kMaxTerms;

  Matrix matrix_of(int tensor, Dim head, Dim first_row = 0) const {
    const Dim* strides = strides_[tensor];
    Matrix matrix{first_row * strides[rank_ - 2], strides[rank_ - 2], strides[rank_ - 1]};
    const bool is_shared = params_.group_size != 0 && (tensor == kKey || tensor == kValue);
    for (int axis = rank_ - 3; axis >= 0; --axis) {
      Dim index = head % sizes_.scores[axis];
      if (is_shared && axis == rank_ - 3) index /= params_.group_size;
      matrix.first += index * strides[axis];
      head /= sizes_.scores[axis];
    }
    return matrix;
  }

  void pack(int input, const Matrix& matrix, Dim k_size, Dim columns, float* panels) const {
    for (Dim column = 0; column < columns; column += kPanel, panels += k_size * kPanel) {
      const float* from = c_.input(input).as<float>() + matrix.first + column * matrix.step;
      const Dim width = minimum(kPanel, columns - column);
      if (width < kPanel) std::memset(panels, 0, k_size * kPanel * sizeof(float));
      if (matrix.row_step == 1 && !c_.uses_reference()) {
        microkernel::transpose_floats(c_.cpu())(from, matrix.step, panels, kPanel, width, k_size);
        continue;
      }
      for (Dim k = 0; k < k_size; ++k, from += matrix.row_step) {
        if (matrix.step == 1 && width == kPanel) {
          std::memcpy(panels + k * kPanel, from, kPanel * sizeof(float));
        } else {
          for (Dim i = 0; i < width; ++i) panels[k * kPanel + i] = from[i * matrix.step];
        }
      }
    }
  }

  void scale_queries(const Matrix& matrix, Dim rows, float* to) const {
    const float* first = c_.input(kQuery).as<float>() + matrix.first;
    if (matrix.step == 1 && !c_.uses_reference()) {
      return microkernel::multiply_rows(c_.cpu())(
          {{{first, matrix.row_step, 1}, {&params_.scale, 0, 0}},
           to,
           rows,
           sizes_.k_size,
           nullptr});
    }
    for (Dim row = 0; row < rows; ++row, first += matrix.row_step) {
      for (Dim i = 0; i < sizes_.k_size; ++i) *to++ = first[i * matrix.step] * params_.scale;
    }
  }

  void apply_term(int input, const Matrix& matrix, Dim rows, float* scores) const {
    const Term& term = params_.terms[input - kOperands];
    const Dim keys = sizes_.keys();
    const float fill = term.fill;
    for (Dim row = 0; row < rows; ++row, scores += keys) {
      const Dim first = matrix.first + row * matrix.row_step;
      if (term.kind == Term::Kind::add) {
        const float* addend = c_.input(input).as<float>() + first;
        for_each_key(matrix.step, [=](Dim i, Dim at) { scores[i] += addend[at]; });
      } else if (term.kind == Term::Kind::multiply) {
        const float* factor = c_.input(input).as<float>() + first;
        for_each_key(matrix.step, [=](Dim i, Dim at) { scores[i] *= factor[at]; });
      } else if (type_of(term.kind) == DType::boolean) {
        const uint8_t* mask = c_.input(input).as<uint8_t>() + first;
        const bool keeps = term.kind == Term::Kind::keep_where;
        for_each_key(matrix.step, [=](Dim i, Dim at) {
          scores[i] = (mask[at] != 0) == keeps ? scores[i] : fill;
        });
      } else {
        for (Dim i = 0; i < keys; ++i) scores[i] = std::isnan(scores[i]) ? fill : scores[i];
      }
    }
  }

  // Two loops, so that the common one is vectorised.
  template <typename Visit>
  void for_each_key(Dim step, Visit visit) const {
    const Dim keys = sizes_.keys();
    if (step == 0) {
      for (Dim i = 0; i < keys; ++i) visit(i, 0);
    } else {
      for (Dim i = 0; i < keys; ++i) visit(i, i);
    }
  }

  void multiply(const Gemm& gemm, Dim rows, Dim columns, int worker) const {
    if (c_.uses_reference()) return reference_gemm(gemm, {0, rows}, columns);
    blocked_gemm(c_.cpu(), gemm, {0, rows}, {0, columns}, worker);
  }

  StridedRows rows_of(int input, Dim head, Dim length) const {
    const Matrix matrix = matrix_of(input, head);
    return {c_.input(input).as<float>() + matrix.first, matrix.row_step, sizes_.keys(), length};
  }

  void attend(Dim head, Range block, bool is_new_head, int worker) const {
    const Dim rows = block.end - block.begin;
    const Dim keys = sizes_.keys();
    float* key_panels = c_.scratch<float>() + worker * sizes_.floats_per_thread();
    float* value_panels = key_panels + sizes_.key_floats();
    float* queries = value_panels + sizes_.value_floats();
    float* scores = queries + sizes_.block_rows() * sizes_.k_size;
    if (sizes_.packs && is_new_head) {
      const Matrix key = matrix_of(kKey, head);
      pack(kKey, {key.first, key.step, key.row_step}, sizes_.k_size, keys, key_panels);
      pack(kValue, matrix_of(kValue, head), keys, sizes_.width, value_panels);
    }
    scale_queries(matrix_of(kQuery, head, block.begin), rows, queries);
    if (sizes_.packs) {
      multiply(dense_gemm(queries, sizes_.k_size, key_panels, scores, keys), rows, keys, worker);
    } else {
      for (Dim row = 0; row < rows; ++row) {
        microkernel::dot_each_row(c_.cpu())(rows_of(kKey, head, sizes_.k_size),
                                            queries + row * sizes_.k_size, scores + row * keys);
      }
    }

    const int softmax_at = kOperands + params_.terms_before_softmax;
    for (int i = kOperands; i <= c_.input_count(); ++i) {
      if (i == softmax_at) softmax_floats(c_.cpu(), scores, scores, rows, keys);
      if (i < c_.input_count()) apply_term(i, matrix_of(i, head, block.begin), rows, scores);
    }
    const Matrix out = matrix_of(kOutput, head, block.begin);
    float* first = c_.output(0).as<float>() + out.first;
    if (sizes_.packs) {
      return multiply(dense_gemm(scores, keys, value_panels, first, out.row_step), rows,
                      sizes_.width, worker);
    }
    for (Dim row = 0; row < rows; ++row) {
      microkernel::sum_weighted_rows(c_.cpu())(rows_of(kValue, head, sizes_.width),
                                               scores + row * keys, first + row * out.row_step);
    }
  }

  Context& c_;
  const AttentionParams& params_;
  const Sizes& sizes_;
  int rank_;
  // Of the inputs and the output, by the axes of the scores. Zero where one broadcasts.
  Dim strides_[kOutput + 1][kMaxRank] = {};
};

Status attention(Context& c) {
  const auto params = c.params<AttentionParams>();
  Sizes sizes{};
  FORGE_TRY(find_sizes(c, params, sizes));
  if (sizes.keys() == 0) {
    fill_zeros(c.output(0));
  } else {
    Heads(c, params, sizes).run();
  }
  return Status::ok;
}

}  // namespace

Status attention_shape(Context& c) {
  const auto params = c.params<AttentionParams>();
  if (!is_valid(c, params)) return c.malformed();
  Sizes sizes{};
  FORGE_TRY(find_sizes(c, params, sizes));
  c.output(0).shape = permuted(result_shape(sizes), params.output_order);
  c.reserve_scratch(dim_product(sizes.floats_per_thread(), c.threads() * sizeof(float)));
  return Status::ok;
}

FORGE_KERNEL(Attention, (f32), attention, kUsesLibm)
FORGE_KERNEL(GroupedAttention, (f32), attention, kUsesLibm)

}  // namespace forge::rt
