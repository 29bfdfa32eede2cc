// Prints what the signature `get` sees before and after `add`, and once the state is reset.
#include <cstdio>
#include <vector>

#include "bank.hpp"

namespace {

void print_total(bank::Session& session) {
  session.select_model(BANK_MODEL_GET);
  session.set_input(BANK_MODEL_GET_INPUT_X, std::vector<float>{1, 1}, {2});
  session.run();
  std::printf("%g\n", session.output(BANK_MODEL_GET_OUTPUT_Y).values<float>()[0]);
}

}  // namespace

int main() try {
  bank::Session session;
  session.set_input(BANK_MODEL_ADD_INPUT_X, std::vector<float>{5, 6}, {2});
  print_total(session);
  session.select_model(BANK_MODEL_ADD);
  session.run();
  session.run();
  print_total(session);
  session.reset_state();
  print_total(session);
} catch (const bank::Error& error) {
  std::puts(error.what());
  return 1;
}
