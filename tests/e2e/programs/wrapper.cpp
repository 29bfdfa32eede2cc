// Uses the C++ wrapper of dense.pbtxt, and prints each check that fails.
#include <cstdio>
#include <utility>
#include <vector>
#if __cplusplus >= 202002L
#include <span>
#endif

#include "dense.hpp"

#define CHECK(condition) ((condition) || std::puts(#condition))

template <class Call>
dense_status status_of(const Call& call) {
  try {
    call();
  } catch (const dense::Error& error) {
    return *error.what() != '\0' ? error.status() : -1;
  }
  return DENSE_OK;
}

int main() {
  dense::Session first;
  dense::Session session = std::move(first);
  CHECK(std::string_view(session.input_info(0).name) == "x");
  CHECK(session.input_count() == 1 && session.output_count() == 1);

  const std::vector<float> x = {1, 2, 3};
  session.set_input(DENSE_INPUT_X, x, {1, 3});
#if __cplusplus >= 202002L
  session.set_input(DENSE_INPUT_X, std::span(x), std::vector<int64_t>{1, 3});
#endif
  session.run();
  const dense::Tensor y = session.output(DENSE_OUTPUT_Y);
  CHECK(y.shape().size() == 2 && y.shape()[1] == 2);
  CHECK(y.values<float>()[0] == 22.5F && y.values<float>()[1] == 7.75F);
#if __cplusplus >= 202002L
  const std::span<const float> values = y.values<float>();
  CHECK(values.size() == 2);
#endif

  std::vector<float> none;
  none.reserve(1);
  const std::vector<double> wide(3);
  CHECK(status_of([&] { y.values<int>(); }) == DENSE_INVALID_ARGUMENT);
  CHECK(status_of([&] { session.set_input(0, x, {2, 3}); }) == DENSE_INVALID_ARGUMENT);
  CHECK(status_of([&] { session.set_input(0, none, {1, 3}); }) == DENSE_INVALID_ARGUMENT);
  CHECK(status_of([&] { session.set_input(0, wide, {1, 3}); }) == DENSE_INVALID_ARGUMENT);
  CHECK(status_of([&] { session.set_string_input(0, "x"); }) == DENSE_INVALID_ARGUMENT);
  CHECK(status_of([&] { session.set_input(0, none, {0, 3}); }) == DENSE_OK);

  dense::Options options{};
  options.memory_limit = 1;
  CHECK(status_of([&] { dense::Session{options}; }) == DENSE_OUT_OF_MEMORY);
  std::puts("done");
}
