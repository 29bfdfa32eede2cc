// The part of a session that takes inputs and gives outputs.

#include <cstring>

#include "runtime/interface.h"
#include "runtime/platform/cold.h"
#include "runtime/session.h"

using namespace forge::rt;

// These run with every run, but do little beside the copy.
FORGE_BEGIN_COLD

Status forge_session::check_index(int32_t index, uint32_t count, const void* argument,
                                  const char* kind) {
  if (static_cast<uint32_t>(index) >= count) {
    return resources_.fail(Status::invalid_argument, "there is no {} {}: the model has {}",
                           {kind, index, count});
  }
  if (argument == nullptr) {
    return resources_.fail(Status::invalid_argument, "the argument for {} {} is NULL",
                           {kind, index});
  }
  return Status::ok;
}

Status forge_session::input_info(int32_t index, forge_tensor_info* info) {
  FORGE_TRY(check_index(index, model().inputs.count, info, "input"));
  *info = port_info(executor().program(), true, input_place(index));
  return Status::ok;
}

Status forge_session::output_info(int32_t index, forge_tensor_info* info) {
  FORGE_TRY(check_index(index, model().outputs.count, info, "output"));
  *info = port_info(executor().program(), false, current_->order[model().inputs.count + index]);
  return Status::ok;
}

Status forge_session::check_input(const forge_tensor_info& wanted, const forge_tensor& given,
                                  Tensor& checked) {
  const auto refuse = [&](const char* format, Message::Parts parts) {
    const Status status = resources_.fail(Status::invalid_argument, "input '{}' ", {wanted.name});
    resources_.error.append(format, parts);
    return status;
  };

  checked.dtype = static_cast<DType>(wanted.dtype);
  if (given.dtype != wanted.dtype) {
    return refuse("must be {}, not {}", {checked.dtype, static_cast<DType>(given.dtype)});
  }
  if (wanted.rank >= 0 && given.rank != wanted.rank) {
    return refuse("must have {} dimensions, not {}", {wanted.rank, given.rank});
  }
  if (given.rank < 0 || given.rank > kMaxRank) {
    return refuse("cannot have {} dimensions", {given.rank});
  }
  if (given.rank > 0 && given.dims == nullptr) return refuse("has NULL for its dims", {});
  for (int axis = 0; axis < given.rank; ++axis) {
    const int64_t dim = given.dims[axis];
    if (wanted.rank >= 0 && wanted.dims[axis] >= 0 && dim != wanted.dims[axis]) {
      return refuse("must have size {} in dimension {}, not {}", {wanted.dims[axis], axis, dim});
    }
    if (dim < 0 || dim >= kMaxDim) return refuse("cannot have size {}", {dim});
    checked.shape.push(static_cast<Dim>(dim));
  }

  checked.bytes = given.bytes;  // measure() replaces this, except for a string
  if (resources_.measure(checked) != Status::ok) {
    return refuse("is too large at {}", {checked.shape});
  }
  if (given.bytes != 0 && given.bytes != checked.bytes) {
    return refuse("takes {} bytes at {}, not {}", {checked.bytes, checked.shape, given.bytes});
  }
  if (checked.bytes != 0 && given.data == nullptr) return refuse("has NULL for its data", {});
  return Status::ok;
}

Status forge_session::reserve_input(int32_t index, const forge_tensor& tensor, Tensor*& input) {
  forge_tensor_info wanted;
  FORGE_TRY(input_info(index, &wanted));
  Tensor checked;
  FORGE_TRY(check_input(wanted, tensor, checked));

  const uint32_t place = input_place(index);
  input = &executor().value(executor().program()[model().main.params][place]);
  if (input->shape != checked.shape) current_->planned = false;
  resources_.share(*input, checked);
  return resources_.allocate(*input);
}

Status forge_session::set_input(int32_t index, const forge_tensor* tensor) {
  FORGE_TRY(check_index(index, model().inputs.count, tensor, "input"));
  Tensor* input = nullptr;
  FORGE_TRY(reserve_input(index, *tensor, input));
  const Unplanned* unplanned = executor().unplanned;
  if (unplanned != nullptr && unplanned->adopt(resources_, *current_, *input, tensor->data)) {
    return Status::ok;
  }
  if (input->bytes != 0) std::memcpy(input->data, tensor->data, input->bytes);
  // Compiled code may take a bool for 0 or 1.
  for (size_t i = 0; input->dtype == DType::boolean && i < input->bytes; ++i) {
    input->as<uint8_t>()[i] = input->as<uint8_t>()[i] != 0 ? 1 : 0;
  }
  return Status::ok;
}

Status forge_session::input_buffer(int32_t index, int32_t rank, const int64_t* dims, void** data) {
  forge_tensor_info wanted;
  FORGE_TRY(input_info(index, data != nullptr ? &wanted : nullptr));
  *data = nullptr;
  if (wanted.dtype == static_cast<int32_t>(DType::string)) {
    return resources_.fail(Status::invalid_argument, "a string needs set_input");
  }
  Tensor* input = nullptr;
  FORGE_TRY(reserve_input(index, {wanted.dtype, rank, dims, &wanted, 0}, input));
  *data = input->data;
  return Status::ok;
}

Status forge_session::get_output(int32_t index, forge_tensor* tensor) {
  FORGE_TRY(check_index(index, model().outputs.count, tensor, "output"));
  if (!current_->has_outputs) {
    return resources_.fail(Status::invalid_argument, "there are no outputs until a run succeeds");
  }
  LoadedModel::Output& output = current_->outputs[current_->order[model().inputs.count + index]];
  const Tensor& result = output.tensor;
  for (int axis = 0; axis < result.rank(); ++axis) output.dims[axis] = result.shape[axis];
  // An update whose sizes only a run can tell may still break the header's promise.
  const Program library(library_.program);
  const PortRecord* declared = current_->declared_outputs;
  if (declared != nullptr && !has_shape(library, declared[index], result.rank(), output.dims)) {
    return resources_.fail(Status::invalid_program,
                           "output '{}' has the shape {}, which this library was not built for",
                           {library.at(declared[index].name), result.shape});
  }
  *tensor = {static_cast<int32_t>(result.dtype), result.rank(), output.dims, result.data,
             result.bytes};
  return Status::ok;
}

FORGE_END_COLD
