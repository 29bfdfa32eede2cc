#pragma once

#include "graph/layers.h"
#include "import/tensorflow/convert/tf_op.h"

// The attributes that convolutions, pools and norms share.
namespace forge::tensorflow {

inline Layout layout_of(bool channels_first) {
  return channels_first ? Layout::channels_first : Layout::channels_last;
}

class WindowAttrs {
 public:
  // Reads data_format, for an op with `rank` axes between the batch and the channels.
  WindowAttrs(TfOp& op, int rank);
  WindowAttrs(TfOp& op, int rank, bool channels_first)
      : op_(op), rank_(rank), channels_first_(channels_first) {}

  Layout layout() const { return layout_of(channels_first_); }
  bool channels_first() const { return channels_first_; }
  ValueId to_kernel(ValueId x) const { return to_channels_last(op_, x, layout(), rank_); }
  ValueId from_kernel(ValueId x) const { return from_channels_last(op_, x, layout(), rank_); }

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

  TfOp& op_;
  int rank_;
  bool channels_first_;
};

}  // namespace forge::tensorflow
