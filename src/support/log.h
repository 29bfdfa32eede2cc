#pragma once

#include <string>
#include <string_view>
#include <vector>

// Progress and diagnostics, on standard error.
namespace forge::log {

void set_verbose(bool verbose);
bool is_verbose();

// Shown only with -v.
void detail(std::string_view message);
void info(std::string_view message);
void warning(std::string_view message);
void error(std::string_view message);

// Also keeps the lines that are logged while it lives, but for details. info() can repeat them.
class Recording {
 public:
  Recording();
  ~Recording();
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  const std::vector<std::string>& lines() const { return lines_; }

 private:
  std::vector<std::string> lines_;
};

}  // namespace forge::log
