// The kernels that read compact weights, against the reference on the same weights as float32, and
// attention for a decoder's few queries.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "cases.h"
#include "runtime/half.h"
#include "runtime/microkernels/compact_panels.h"
#include "runtime/params/attention_params.h"

extern "C" const forge_kernel forge_kernel_Attention_f32, forge_kernel_CompactConv_f32,
    forge_kernel_CompactGather_f32, forge_kernel_CompactMatMul_f32, forge_kernel_Conv_f32,
    forge_kernel_GroupedAttention_f32, forge_kernel_MatMul_f32, forge_kernel_WidenWeights_f32;

namespace forge::rt {
namespace {

// A matrix in both forms. Its scales are small powers of two, so that sums are exact in any order.
class CompactWeights {
 public:
  CompactWeights(Draw& draw, int32_t k_size, int32_t n_size, int32_t lanes = kPanel)
      : floats{{k_size, n_size}, std::vector<float>(static_cast<size_t>(k_size) * n_size)},
        format_{static_cast<Encoding>(draw.integer(0, 2)), lanes, 2 * k_size, draw.integer(0, 1),
                draw.integer(0, 1)} {
    if (format_.encoding != Encoding::fp16 && draw.one_in(2)) {
      format_.group_size = 2 * draw.integer(1, 20);
    }
    put(format_);
    bytes_.resize(kCompactHeaderBytes);
    for (int32_t column = 0; column < n_size; column += lanes) {
      for (int32_t k = 0; k < k_size; k += format_.group_size) {
        add_group(draw, {k, std::min(k + format_.group_size, k_size)}, column);
      }
    }
  }

  Values compact() const { return Values::of(DType::u8, {std::ssize(bytes_)}, bytes_); }

  Values floats;

 private:
  template <typename T>
  void put(const T& value) {
    const auto* first = reinterpret_cast<const uint8_t*>(&value);
    bytes_.insert(bytes_.end(), first, first + sizeof value);
  }

  void add_group(Draw& draw, Range rows, Dim first_column) {
    const bool is_fp16 = format_.encoding == Encoding::fp16;
    std::vector<float> scales(format_.lanes, 1);
    std::vector<int32_t> zero_points(format_.lanes);
    for (int lane = 0; lane < format_.lanes && !is_fp16; ++lane) {
      scales[lane] = std::ldexp(draw.one_in(2) ? 1.F : -1.F, draw.integer(-1, 1));
      format_.has_short_scales != 0 ? put(to_bf16(scales[lane])) : put(scales[lane]);
    }
    for (int lane = 0; lane < format_.lanes && !is_fp16 && format_.has_zero_points != 0; ++lane) {
      zero_points[lane] = draw.integer(-128, 127);
      put(static_cast<int8_t>(zero_points[lane]));
    }
    const int32_t limit = format_.encoding == Encoding::int4 ? 8 : 128;
    for (Dim k = rows.begin; k < rows.end; ++k) {
      for (int lane = 0; lane < format_.lanes; ++lane) {
        const int32_t integer = draw.integer(-limit, limit - 1);
        put_integer(integer, k, lane);
        if (first_column + lane >= floats.shape[1]) continue;
        floats.elements[k * floats.shape[1] + first_column + lane] =
            static_cast<float>(integer - zero_points[lane]) * scales[lane];
      }
    }
  }

  void put_integer(int32_t integer, Dim k, int lane) {
    if (format_.encoding == Encoding::fp16) return put(to_f16(static_cast<float>(integer)));
    if (format_.encoding == Encoding::int8) return put(static_cast<int8_t>(integer));
    if (k % 2 == 0) return put(static_cast<uint8_t>(integer & 15));
    bytes_[bytes_.size() - format_.lanes + lane] |= static_cast<uint8_t>((integer & 15) << 4);
  }

  CompactFormat format_;
  std::vector<uint8_t> bytes_;
};

// An infinite input meets a group's sum rather than each weight, which can change a NaN to an
// infinity. So the inputs here are finite.
void check_compact_matmul(Draw& draw, Dim rows, int32_t k_size, int32_t n_size) {
  const auto function = draw.one_in(3) ? ActivationFunction::leaky_relu : ActivationFunction::none;
  const MatMulParams params{0, 0, 1, draw_clamp(draw), {k_size, n_size, 0}, {function, -1}};
  const Values a = draw.values({rows, k_size});
  const CompactWeights b(draw, k_size, n_size);
  check_with_epilogue(draw, {forge_kernel_MatMul_f32, params, {a, b.floats}},
                      {forge_kernel_CompactMatMul_f32, params, {a, b.compact()}});
}

TEST_CASE("a compact matmul equals the reference for every count of rows") {
  for (Dim rows = 1; rows <= 11; ++rows) {
    CAPTURE(rows);
    for_seeds(24, [&](Draw& draw) {
      const int32_t k_size = draw.integer(1, 70);
      check_compact_matmul(draw, rows, k_size, draw.integer(1, 150));
    });
  }
}

TEST_CASE("a large compact matmul is cut into strips and shared among threads") {
  for_seeds(3, [](Draw& draw) {
    check_compact_matmul(draw, 400, 270, draw.integer(70, 90));
    check_compact_matmul(draw, 9, draw.integer(600, 900), 150);
    check_compact_matmul(draw, 1, 300, draw.integer(500, 900));
  });
}

TEST_CASE("a compact convolution equals the reference") {
  for_seeds(60, [](Draw& draw) {
    const Geometry g = draw_geometry(draw, true);
    const int32_t channels = draw.integer(1, 40);
    const int32_t width = draw_channels(draw);
    const ConvParams params{g.window, draw_clamp(draw), 0, 0, {channels, width, 0}};
    const Values x = draw.values(with(g.input, {channels}));
    CompactWeights filter(draw, static_cast<int32_t>(g.filter.count()) * channels, width);
    filter.floats.shape = with(g.filter, {channels, width});
    check_with_epilogue(draw, {forge_kernel_Conv_f32, params, {x, filter.floats}},
                        {forge_kernel_CompactConv_f32, params, {x, filter.compact()}});
  });
}

TEST_CASE("a compact gather gives columns of a table or of panels") {
  for_seeds(60, [](Draw& draw) {
    const PackedSize size{draw.integer(1, 70), draw.integer(1, 50), 0};
    const CompactWeights table(draw, size.k, size.n, draw.one_in(2) ? 1 : kPanel);
    Values indices{{3}, {}, DType::i32};
    Values expected{{3, size.k}, {}};
    for (const int32_t column : {size.n - 1, 0, draw.integer(0, size.n - 1)}) {
      indices.elements.push_back(static_cast<float>(column));
      for (Dim k = 0; k < size.k; ++k) {
        expected.elements.push_back(table.floats.elements[k * size.n + column]);
      }
    }
    require_result({forge_kernel_CompactGather_f32, size, {table.compact(), indices}}, expected);
    indices.elements[1] = static_cast<float>(size.n);
    CHECK_THROWS(Call(forge_kernel_CompactGather_f32, size, {table.compact(), indices}).run());
  });
}

TEST_CASE("every finite float16 is widened exactly") {
  constexpr int32_t kMagnitudes = 0x7c00;
  const CompactFormat format{Encoding::fp16, kPanel, INT32_MAX, 0, 0};
  std::vector<uint16_t> shorts(kCompactHeaderBytes / 2);
  std::memcpy(shorts.data(), &format, sizeof format);
  const PackedSize size{2 * kMagnitudes / kPanel, kPanel, 0};
  Values expected{{1, size.k, kPanel}, {}};
  for (int32_t i = 0; i < 2 * kMagnitudes; ++i) {
    shorts.push_back(static_cast<uint16_t>(i / 2 | i % 2 << 15));
    expected.elements.push_back(to_float(f16{shorts.back()}));
  }
  const Values halves = Values::of(DType::u8, {2 * std::ssize(shorts)}, shorts);
  require_result({forge_kernel_WidenWeights_f32, size, {halves}}, expected);
}

TEST_CASE("compact weights of another size or format are refused") {
  Draw draw(0);
  const PackedSize size{20, 32, 0};
  const Values weights = CompactWeights(draw, size.k, size.n).compact();
  const auto widen = [](const PackedSize& asked, const Values& bytes) {
    return Call(forge_kernel_WidenWeights_f32, asked, {bytes}).run();
  };
  CHECK_NOTHROW(widen(size, weights));
  CHECK_THROWS(widen({22, 32, 0}, weights));
  CHECK_THROWS(widen({20, 33, 0}, weights));
  CHECK_THROWS(widen(size, CompactWeights(draw, size.k, size.n, 1).compact()));
  for (const size_t field : {offsetof(CompactFormat, encoding), offsetof(CompactFormat, lanes),
                             offsetof(CompactFormat, group_size)}) {
    Values damaged = weights;
    std::fill_n(damaged.bytes.data() + field, sizeof(int32_t), '\xff');
    CHECK_THROWS(widen(size, damaged));
  }
}

// Of [heads, tokens, features].
Values with_heads_repeated(const Values& values, int32_t times) {
  Values result{{values.shape[0] * times, values.shape[1], values.shape[2]}, {}};
  const Dim size = values.shape.count(1, 3);
  for (Dim head = 0; head < result.shape[0]; ++head) {
    const auto first = values.elements.begin() + head / times * size;
    result.elements.insert(result.elements.end(), first, first + size);
  }
  return result;
}

TEST_CASE("grouped attention for few queries is close to the reference on repeated heads") {
  for_seeds(60, [](Draw& draw) {
    AttentionParams params{};
    params.scale = 1.F / 64;
    for (int32_t* order : params.orders) std::iota(order, order + 3, 0);
    std::iota(params.output_order, params.output_order + 3, 0);
    const int32_t times = draw.integer(1, 3);
    const Dim heads = draw.integer(1, 3);
    const Dim tokens = draw.integer(1, 40);
    const Dim k_size = draw_channels(draw);
    const Values queries = draw.values({heads * times, draw.integer(1, 5), k_size});
    const Values keys = draw.values({heads, tokens, k_size});
    const Values values = draw.values({heads, tokens, draw_channels(draw)});
    const Call reference(
        forge_kernel_Attention_f32, params,
        {queries, with_heads_repeated(keys, times), with_heads_repeated(values, times)});
    params.group_size = times;
    require_result({forge_kernel_GroupedAttention_f32, params, {queries, keys, values}},
                   reference.run(), 1e-5F);
  });
}

}  // namespace
}  // namespace forge::rt
