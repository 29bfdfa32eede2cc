#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace forge {

// A string as the Graph's text holds it: in double quotes, with \xNN for any byte that is a quote,
// a backslash or a control character.
std::string quote(std::string_view text);

// Reads the Graph's text. Spaces, line ends and comments from # on only part the tokens.
class Tokens {
 public:
  explicit Tokens(std::string_view text);

  bool at_end() const { return next_.empty(); }
  // A word, a number, a %name, a quoted string or one other character.
  std::string_view peek() const { return next_; }
  std::string_view take();
  // Takes the next token only if it is this one.
  bool accept(std::string_view token);
  void expect(std::string_view token);

  int64_t integer();
  uint64_t unsigned_integer();
  double real();
  std::string string();

  // Reads items with commas between them, and then the closing token.
  template <typename ReadItem>
  void list_until(std::string_view closing, const ReadItem& read_item) {
    if (accept(closing)) return;
    do {
      read_item();
    } while (accept(","));
    expect(closing);
  }

  // Throws an Error with the line of the last token taken.
  [[noreturn]] void fail(std::string_view reason) const;

 private:
  [[noreturn]] void fail_to_find(std::string_view wanted);
  template <typename Number>
  Number number(std::string_view wanted);

  std::string_view text_;
  std::string_view last_;
  std::string_view next_;
};

}  // namespace forge
