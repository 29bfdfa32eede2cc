#include "runtime/context.h"

#include "runtime/resources.h"

namespace forge::rt {

Context::~Context() {
  while (Buffer* buffer = temporaries_) {
    temporaries_ = buffer->next;
    resources_.memory.release(buffer);
  }
}

Status Context::fail(const char* format, Message::Parts parts) {
  return resources_.fail(Status::run_failed, format, parts);
}

Status Context::resolve_axis(Dim axis, int rank, int& resolved) {
  if (axis < -rank || axis >= rank) return fail("axis {} is outside [-{}, {})", {axis, rank, rank});
  resolved = static_cast<int>(axis < 0 ? axis + rank : axis);
  return Status::ok;
}

Status Context::read_shape(const Tensor& vector, Shape& shape) {
  // Early graphs give a scalar for a shape of one dimension.
  if (vector.rank() > 1) return fail("a shape must be a vector, not {}", {vector.shape});
  shape = {};
  for (Dim i = 0; i < vector.count(); ++i) {
    const Dim dim = vector.index(i);
    if (is_known(dim) && dim < 0) return fail("a size cannot be {}", {dim});
    shape.push(dim);
  }
  if (shape.too_many_dims) return fail("a tensor has more than {} dimensions", {kMaxRank});
  return Status::ok;
}

Status Context::require_rank(const Tensor& tensor, int rank, const char* what) {
  if (tensor.rank() == rank) return Status::ok;
  return fail("{} must have {} dimensions, but its shape is {}", {what, rank, tensor.shape});
}

Status Context::allocate_output(int i, const Shape& shape) {
  output(i).shape = shape;
  FORGE_TRY(resources_.measure(output(i)));
  return resources_.allocate(output(i));
}

CpuFeatures Context::cpu() const {
  return resources_.cpu;
}

int Context::threads() const {
  return resources_.threads.threads();
}

bool Context::is_cancelled() const {
  return resources_.cancelled.load(std::memory_order_relaxed);
}

// Or every kernel gets a copy.
[[gnu::noinline]] void Context::copy_params(void* params, size_t bytes) const {
  const size_t stored = operands_.params_bytes < bytes ? operands_.params_bytes : bytes;
  if (stored > 0) std::memcpy(params, operands_.params, stored);
  std::memset(static_cast<char*>(params) + stored, 0, bytes - stored);
}

Status Context::temporary_bytes(Dim bytes, void*& memory) {
  Buffer* buffer = resources_.memory.acquire(bytes);
  if (buffer == nullptr) return resources_.out_of_memory(bytes);
  buffer->next = temporaries_;
  temporaries_ = buffer;
  memory = buffer->data();
  return Status::ok;
}

void Context::split(Dim count, Dim cost, const void* closure,
                    void (*work)(const void*, Dim, Dim, int)) {
  resources_.threads.run(count, cost, closure, work);
}

}  // namespace forge::rt
