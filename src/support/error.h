#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace forge {

// Who has to act. The values are the program's exit statuses.
enum class Fault {
  model = 1,  // the model or a verification
  usage = 2,  // the command line or a settings file
  tool = 3,   // a tool, a download or the disk
};

// What is wrong and where, then the way out.
struct Problem {
  std::string message;
  std::string hint;
};

class Error : public std::runtime_error {
 public:
  Error(Fault fault, std::string message, std::string hint = {});
  Error(Fault fault, std::vector<Problem> problems);

  Fault fault() const { return fault_; }
  const std::vector<Problem>& problems() const { return problems_; }

 private:
  Fault fault_;
  std::vector<Problem> problems_;
};

}  // namespace forge
