#pragma once

#include "model/op.h"
#include "runtime/kernels/window_params.h"

// The attributes that convolutions, pools and norms share.
namespace forge::model {

// Where an op keeps its channels. forge's kernels want them last.
class Layout {
 public:
  // Reads data_format, for an op with `rank` axes between the batch and the channels.
  Layout(Op& op, int rank);
  Layout(Op& op, int rank, bool channels_first)
      : op_(op), rank_(rank), channels_first_(channels_first) {}

  bool channels_first() const { return channels_first_; }
  ValueId to_kernel(ValueId tensor) const;
  ValueId from_kernel(ValueId tensor) const;

  // A list with a positive entry for each axis, put in the kernels' order.
  std::vector<int32_t> per_axis(std::string_view name, std::vector<int64_t> entries) const;
  // The strides, padding and dilations. Sizes are left 0.
  rt::WindowParams window(std::string_view dilations = "dilations") const;
  // As window(), where the caller has the strides from per_axis() and checks their ends itself.
  rt::WindowParams window_with(const std::vector<int32_t>& strides,
                               std::string_view dilations = "dilations") const;

 private:
  void require_spatial(std::string_view name, const std::vector<int32_t>& entries) const;
  void read_paddings(rt::WindowParams& window) const;

  Op& op_;
  int rank_;
  bool channels_first_;
};

}  // namespace forge::model
