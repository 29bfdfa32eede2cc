#include "support/progress.h"

#include <fmt/format.h>

#include <cstdio>

#include "support/host.h"
#include "support/log.h"

namespace forge {
namespace {

constexpr auto kLogInterval = std::chrono::seconds(3);
// A line that wraps could not be erased.
constexpr size_t kMaxLineWidth = 79;
constexpr const char* kEraseLine = "\r\x1b[K";

}  // namespace

Progress::Progress() : last_logged_(std::chrono::steady_clock::now()) {}

void Progress::show(std::string_view line) {
  const auto now = std::chrono::steady_clock::now();
  if (host::has_terminal() && !log::is_verbose()) {
    std::fputs(fmt::format("{}{}", kEraseLine, line.substr(0, kMaxLineWidth)).c_str(), stderr);
    on_screen_ = true;
  } else if (log::is_verbose() || now - last_logged_ >= kLogInterval) {
    log::info(line);
    last_logged_ = now;
  }
}

void Progress::clear() {
  if (on_screen_) std::fputs(kEraseLine, stderr);
  on_screen_ = false;
}

}  // namespace forge
