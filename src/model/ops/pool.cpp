#include <algorithm>

#include "model/window.h"

namespace forge::model {
namespace {

rt::PoolParams pool_params(Op& op, const Layout& layout, std::vector<int64_t> given_sizes,
                           std::vector<int64_t> given_strides) {
  const std::vector<int32_t> sizes = layout.per_axis("ksize", std::move(given_sizes));
  const std::vector<int32_t> strides = layout.per_axis("strides", std::move(given_strides));
  rt::PoolParams params{layout.window_with(strides), 0, sizes.back()};
  if (sizes.front() != 1 || strides.front() != 1) op.refuse("a pool cannot work over the batch");
  bool is_spatial = false;
  for (int i = 0; i < params.window.rank; ++i) {
    rt::WindowParams::Axis& axis = params.window.axes[i];
    axis.size = sizes[i + 1];
    is_spatial = is_spatial || axis.size != 1 || axis.stride != 1;
    if (std::max(axis.before, axis.after) >= axis.size) {
      op.refuse("explicit_paddings must be smaller than the window");
    }
  }
  const bool may_pool_channels = op.kernel() == "MaxPool" && sizes.size() == 4 && !is_spatial;
  if (sizes.back() != strides.back() || (sizes.back() != 1 && !may_pool_channels)) {
    op.refuse(
        "only a 2-D MaxPool works over channels, in whole groups, and then over nothing else");
  }
  return params;
}

void lower_pool(Op& op, const Layout& layout, const Params& params) {
  op.set_output(layout.from_kernel(op.emit(op.kernel(), {layout.to_kernel(op.input(0))}, params)));
}

template <int Rank>
void pool(Op& op) {
  const Layout layout(op, Rank);
  lower_pool(op, layout, pool_params(op, layout, op.integers("ksize"), op.integers("strides")));
}

void max_pool_v2(Op& op) {
  const Layout layout(op, 2);
  const std::optional<Array>& sizes = op.graph()[op.input(1)].constant;
  const std::optional<Array>& strides = op.graph()[op.input(2)].constant;
  if (sizes && strides) {
    lower_pool(op, layout, pool_params(op, layout, sizes->integers(), strides->integers()));
    return;
  }
  const rt::FedPoolParams params{op.choice("padding", {"VALID", "SAME"}),
                                 layout.channels_first() ? 1 : 0};
  const ValueId x = layout.to_kernel(op.input(0));
  op.set_output(layout.from_kernel(op.emit("MaxPoolV2", {x, op.input(1), op.input(2)}, params)));
}

void max_pool_with_argmax(Op& op) {
  const rt::PoolParams pool =
      pool_params(op, Layout(op, 2, false), op.integers("ksize"), op.integers("strides"));
  op.lower_to({op.type(), op.index_type_attr("Targmax", DType::i64)},
              rt::ArgmaxPoolParams{pool.window, op.flag("include_batch_in_index", false) ? 1 : 0});
}

constexpr OpRule kRules[] = {
    {"MaxPool", "T", pool<2>},
    {"MaxPoolV2", "TII", max_pool_v2, "MaxPool"},
    {"MaxPool3D", "T", pool<3>, "MaxPool"},
    {"MaxPoolWithArgmax", "T", max_pool_with_argmax},
    {"AvgPool", "T", pool<2>},
    {"AvgPool3D", "T", pool<3>, "AvgPool"},
};

}  // namespace

std::span<const OpRule> pool_ops() {
  return kRules;
}

}  // namespace forge::model
