#include "import/tensorflow/convert/window_attrs.h"

#include <fmt/format.h>

#include <algorithm>

namespace forge::tensorflow {

WindowAttrs::WindowAttrs(TfOp& op, int rank)
    : WindowAttrs(op, rank,
                  rank == 3 ? op.choice("data_format", {"NDHWC", "NCDHW"}) != 0
                            : op.choice("data_format", {"NHWC", "NCHW"}) != 0) {}

std::vector<int32_t> WindowAttrs::per_axis(std::string_view name,
                                           std::vector<int64_t> entries) const {
  const auto is_valid = [](int64_t entry) { return entry >= 1 && entry <= INT32_MAX; };
  if (std::ssize(entries) != rank_ + 2 || !std::ranges::all_of(entries, is_valid)) {
    op_.refuse(fmt::format("{} must be {} positive numbers", name, rank_ + 2));
  }
  if (channels_first_) std::rotate(entries.begin() + 1, entries.begin() + 2, entries.end());
  return {entries.begin(), entries.end()};
}

void WindowAttrs::require_spatial(std::string_view name,
                                  const std::vector<int32_t>& entries) const {
  if (entries.front() != 1 || entries.back() != 1) {
    op_.refuse(fmt::format("{} must be 1 for the batch and the channels", name));
  }
}

rt::WindowParams WindowAttrs::window(std::string_view dilations) const {
  const std::vector<int32_t> strides = per_axis("strides", op_.integers("strides"));
  require_spatial("strides", strides);
  return window_with(strides, dilations);
}

rt::WindowParams WindowAttrs::window_with(const std::vector<int32_t>& strides,
                                          std::string_view dilations) const {
  const std::vector<int64_t> given = op_.integers(dilations);
  const std::vector<int32_t> steps =
      given.empty() ? std::vector<int32_t>(rank_ + 2, 1) : per_axis(dilations, given);
  require_spatial(dilations, steps);

  rt::WindowParams window{rank_, 0, {}};
  for (int i = 0; i < rank_; ++i) window.axes[i] = {0, strides[i + 1], steps[i + 1], 0, 0};
  const std::string padding = op_.text("padding");
  if (padding == "SAME") {
    window.same = 1;
  } else if (padding == "EXPLICIT") {
    read_paddings(window);
  } else if (padding != "VALID") {
    op_.refuse(fmt::format("padding is '{}', but must be SAME, VALID or EXPLICIT", padding));
  }
  return window;
}

void WindowAttrs::read_paddings(rt::WindowParams& window) const {
  std::vector<int64_t> pads = op_.integers("explicit_paddings");
  const auto is_valid = [](int64_t pad) { return pad >= 0 && pad <= INT32_MAX; };
  if (std::ssize(pads) != 2 * (rank_ + 2) || !std::ranges::all_of(pads, is_valid)) {
    op_.refuse(fmt::format("explicit_paddings must be {} numbers, none negative", 2 * (rank_ + 2)));
  }
  if (channels_first_) std::rotate(pads.begin() + 2, pads.begin() + 4, pads.end());
  if (pads[0] + pads[1] + pads[pads.size() - 2] + pads.back() != 0) {
    op_.refuse("explicit_paddings must be 0 for the batch and the channels");
  }
  for (int i = 0; i < rank_; ++i) {
    window.axes[i].before = static_cast<int32_t>(pads[2 * i + 2]);
    window.axes[i].after = static_cast<int32_t>(pads[2 * i + 3]);
  }
}

}  // namespace forge::tensorflow
