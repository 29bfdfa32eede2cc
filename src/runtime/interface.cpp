#include "runtime/interface.h"

#include "runtime/platform/cold.h"

FORGE_BEGIN_COLD

namespace forge::rt {
namespace {

// TensorFlow's "name" and "name:0" are one tensor.
bool is_same_name(const char* a, const char* b) {
  for (; *a == *b; ++a, ++b) {
    if (*a == '\0') return true;
  }
  const char* rest = *a == '\0' ? b : a;
  return (*a == '\0' || *b == '\0') && rest[0] == ':' && rest[1] == '0' && rest[2] == '\0';
}

using Port = forge_tensor_info;

uint32_t count_of(const Program& program, bool is_input) {
  return (is_input ? program.model().inputs : program.model().outputs).count;
}

// For a rank or a size. An input must take all that the header allows, whereas an output may be
// more definite.
bool fits(int64_t given, int64_t declared, bool is_input) {
  return given < 0 || given == declared || (declared < 0 && !is_input);
}

bool fits(const Port& given, const Port& declared, bool is_input) {
  // An app may have compiled the header's scale and zero point in.
  bool all_fit = given.dtype == declared.dtype && given.scale == declared.scale &&
                 given.zero_point == declared.zero_point &&
                 fits(given.rank, declared.rank, is_input);
  for (int32_t axis = 0; all_fit && axis < given.rank && axis < declared.rank; ++axis) {
    all_fit = fits(given.dims[axis], declared.dims[axis], is_input);
  }
  return all_fit;
}

// Gives the name of the first port that is new, missing or different, if there is one.
const char* bind_side(const Program& declared, const Program& actual, bool is_input,
                      uint32_t* order) {
  const uint32_t count = count_of(actual, is_input);
  const uint32_t declared_count = count_of(declared, is_input);
  for (uint32_t index = 0; index < count; ++index) order[index] = index;
  const char* different = nullptr;
  for (uint32_t index = 0; index < declared_count; ++index) {
    const Port wanted = port_info(declared, is_input, index);
    bool is_bound = false;
    // The search starts where the port usually is. It goes round only if an earlier place is free.
    const uint32_t steps = index >= count ? 0 : different != nullptr ? count : count - index;
    for (uint32_t step = 0; step < steps; ++step) {
      uint32_t& entry = order[index + step < count ? index + step : index + step - count];
      const uint32_t place = entry;
      const Port given = port_info(actual, is_input, place);
      if (!is_same_name(given.name, wanted.name)) continue;
      entry = order[index];
      order[index] = place;
      is_bound = fits(given, wanted, is_input);
      break;
    }
    if (!is_bound && different == nullptr) different = wanted.name;
  }
  if (different != nullptr || count == declared_count) return different;
  return port_info(actual, is_input, order[declared_count]).name;
}

}  // namespace

forge_tensor_info port_info(const Program& program, bool is_input, uint32_t place) {
  const ModelRecord& model = program.model();
  const PortRecord& port = program[is_input ? model.inputs : model.outputs][place];
  const ValueRecord& value =
      program[model.values][program[is_input ? model.main.params : model.main.results][place]];
  const QuantizationRecord quantization =
      value.is_constant == 0 ? value.quantization : QuantizationRecord{};
  return {program.at(port.name),
          static_cast<int32_t>(value.dtype),
          port.rank,
          program[port.dims].begin(),
          quantization.scale,
          quantization.zero_point};
}

bool has_shape(const Program& program, const PortRecord& port, int32_t rank, const int64_t* dims) {
  return fits({nullptr, 0, rank, dims, 0, 0},
              {nullptr, 0, port.rank, program[port.dims].begin(), 0, 0}, false);
}

Difference bind_ports(const Program& declared, const Program& actual, uint32_t* order) {
  const char* input = bind_side(declared, actual, true, order);
  const char* output = bind_side(declared, actual, false, order + actual.model().inputs.count);
  if (input != nullptr) return {"input", input};
  return {output != nullptr ? "output" : nullptr, output};
}

}  // namespace forge::rt

FORGE_END_COLD
