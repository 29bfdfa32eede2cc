#pragma once

#include <chrono>
#include <string_view>

namespace forge {

// The state of a long job, on standard error. A terminal shows one line that changes. A log gets a
// line every few seconds, or every line with -v.
class Progress {
 public:
  Progress();
  ~Progress() { clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void show(std::string_view line);
  // Makes room for other messages.
  void clear();

 private:
  std::chrono::steady_clock::time_point last_logged_;
  bool on_screen_ = false;
};

}  // namespace forge
