// The sigmoid and tanh of int16 models. Both interpolate in one table, as tanh(x) is
// 2 sigmoid(2x) - 1.
#include "runtime/kernel.h"
#include "runtime/kernels/common/elementwise.h"
#include "runtime/kernels/integer/fixed_point.h"
#include "runtime/params/integer_layer_params.h"

namespace forge::rt {
namespace {

// About 65536 sigmoid(i / 24). The format's values are up to one higher than the nearest integers,
// so they cannot be computed.
constexpr uint16_t kSigmoidTable[256] = {
    32768, 33451, 34133, 34813, 35493, 36169, 36843, 37513, 38180, 38841, 39498, 40149, 40794,
    41432, 42064, 42688, 43304, 43912, 44511, 45102, 45683, 46255, 46817, 47369, 47911, 48443,
    48964, 49475, 49975, 50464, 50942, 51409, 51865, 52311, 52745, 53169, 53581, 53983, 54374,
    54755, 55125, 55485, 55834, 56174, 56503, 56823, 57133, 57433, 57724, 58007, 58280, 58544,
    58800, 59048, 59288, 59519, 59743, 59959, 60168, 60370, 60565, 60753, 60935, 61110, 61279,
    61441, 61599, 61750, 61896, 62036, 62172, 62302, 62428, 62549, 62666, 62778, 62886, 62990,
    63090, 63186, 63279, 63368, 63454, 63536, 63615, 63691, 63765, 63835, 63903, 63968, 64030,
    64090, 64148, 64204, 64257, 64308, 64357, 64405, 64450, 64494, 64536, 64576, 64614, 64652,
    64687, 64721, 64754, 64786, 64816, 64845, 64873, 64900, 64926, 64950, 64974, 64997, 65019,
    65039, 65060, 65079, 65097, 65115, 65132, 65149, 65164, 65179, 65194, 65208, 65221, 65234,
    65246, 65258, 65269, 65280, 65291, 65301, 65310, 65319, 65328, 65337, 65345, 65352, 65360,
    65367, 65374, 65381, 65387, 65393, 65399, 65404, 65410, 65415, 65420, 65425, 65429, 65433,
    65438, 65442, 65445, 65449, 65453, 65456, 65459, 65462, 65465, 65468, 65471, 65474, 65476,
    65479, 65481, 65483, 65485, 65488, 65489, 65491, 65493, 65495, 65497, 65498, 65500, 65501,
    65503, 65504, 65505, 65507, 65508, 65509, 65510, 65511, 65512, 65513, 65514, 65515, 65516,
    65517, 65517, 65518, 65519, 65520, 65520, 65521, 65522, 65522, 65523, 65523, 65524, 65524,
    65525, 65525, 65526, 65526, 65526, 65527, 65527, 65528, 65528, 65528, 65529, 65529, 65529,
    65529, 65530, 65530, 65530, 65530, 65531, 65531, 65531, 65531, 65531, 65532, 65532, 65532,
    65532, 65532, 65532, 65533, 65533, 65533, 65533, 65533, 65533, 65533, 65533, 65534, 65534,
    65534, 65534, 65534, 65534, 65534, 65534, 65534, 65534, 65535};

int32_t to_table_units(i16 x, const QSigmoidParams& params) {
  const int shift = params.shift & 31;
  const int64_t half = (int64_t{1} << shift) / 2;
  return wrap_to_int32(int64_t{x} * params.factor + half) >> shift;
}

// The low `bits` of x lie between two entries, and the result has as many more than the table.
int32_t sigmoid_of_magnitude(int32_t x, int bits, int32_t past_the_table) {
  const auto magnitude = static_cast<uint32_t>(x < 0 ? negate(x) : x);
  if (magnitude >> bits >= 255) return past_the_table;
  const uint16_t* entry = kSigmoidTable + (magnitude >> bits);
  const auto fraction = static_cast<int32_t>(magnitude & ((1U << bits) - 1));
  return (entry[0] << bits) + fraction * (entry[1] - entry[0]);
}

i16 sigmoid16(int32_t x) {
  const int32_t upper = sigmoid_of_magnitude(x, 9, 0x7FFF << 10);
  return static_cast<i16>(((x >= 0 ? upper : (1 << 25) - upper - 1) + (1 << 9)) >> 10);
}

i16 tanh16(int32_t x) {
  const int32_t magnitude = sigmoid_of_magnitude(x, 8, 0xFFFF << 8) - (1 << 23);
  return static_cast<i16>(((x >= 0 ? magnitude : -magnitude - 1) + (1 << 7)) >> 8);
}

template <i16 (*Function)(int32_t)>
Status map_through_sigmoid_table(Context& c) {
  return map_elements<i16>(c, 4 * kSimpleCost, [params = c.params<QSigmoidParams>()](i16 x) {
    return Function(to_table_units(x, params));
  });
}

}  // namespace

FORGE_KERNEL(QSigmoid16, (i16), map_through_sigmoid_table<sigmoid16>)
FORGE_KERNEL(QTanh16, (i16), map_through_sigmoid_table<tanh16>)

}  // namespace forge::rt
