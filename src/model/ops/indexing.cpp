// Ops that move elements to places that data names.
#include "model/op.h"
#include "runtime/kernels/array_params.h"

namespace forge::model {
namespace {

void gather(Op& op) {
  op.set_output(op.emit("Gather", {op.input(0), op.input(1), op.scalar(DType::i32, 0)}));
}

void gather_v2(Op& op) {
  op.lower(rt::GatherParams{op.int32("batch_dims", 0)});
}

constexpr OpRule kRules[] = {
    {"Gather", "TI", gather},
    {"GatherV2", "TII", gather_v2, "Gather"},
};

}  // namespace

std::span<const OpRule> indexing_ops() {
  return kRules;
}

}  // namespace forge::model
