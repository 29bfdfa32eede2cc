#pragma once

namespace forge::log {

// While it lives, info() and warning() are only details. It is for work that repeats itself.
class Quiet {
 public:
  Quiet();
  ~Quiet();
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;
};

}  // namespace forge::log
