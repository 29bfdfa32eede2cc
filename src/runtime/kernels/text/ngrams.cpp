// StringNGrams(tokens, splits, widths, left pad, right pad, separator) gives, for each row and
// then each width, every run of that many tokens. It also gives their splits.
#include "runtime/kernels/common/row_splits.h"
#include "runtime/kernels/text/collect.h"
#include "runtime/params/text_params.h"

namespace forge::rt {
namespace {

struct NGramRow {
  const Strings& tokens;
  Dim first;
  Dim length;
  StringView left_pad;
  StringView right_pad;
  StringView separator;

  // Those of the row with `pads` more at each end.
  void add_ngrams(int64_t width, int64_t pads, StringBuilder& ngrams) const {
    for (int64_t start = -pads; start + width <= length + pads; ++start) {
      for (int64_t at = start; at < start + width; ++at) {
        if (ngrams.status() != Status::ok) return;
        if (at > start) ngrams.append(separator);
        if (at >= 0 && at < length) {
          ngrams.append(tokens[first + static_cast<Dim>(at)]);
        } else {
          ngrams.append(at < 0 ? left_pad : right_pad);
        }
      }
      ngrams.end_string();
    }
  }
};

Status string_ngrams(Context& c) {
  const auto params = c.params<NGramParams>();
  const Strings tokens(c.input(0));
  const Tensor& splits = c.input(1);
  const Tensor& widths = c.input(2);
  FORGE_TRY(c.require_rank(c.input(0), 1, "the tokens"));
  FORGE_TRY(check_row_splits(c, splits, tokens.count(), RowsHold::all));
  NGramRow row = {tokens, 0, 0, {}, {}, {}};
  FORGE_TRY(read_string(c, 3, "the left pad", row.left_pad));
  FORGE_TRY(read_string(c, 4, "the right pad", row.right_pad));
  FORGE_TRY(read_string(c, 5, "the separator", row.separator));
  for (Dim i = 0; i < widths.count(); ++i) {
    if (widths.index(i) <= 0 || widths.index(i) >= INT32_MAX) {
      return c.fail("an n-gram cannot have {} tokens", {widths.index(i)});
    }
  }

  FORGE_TRY(c.allocate_output(1, splits.shape));
  c.output(1).set_index(0, 0);
  StringBuilder ngrams(c);
  for (Dim at = 1; at < splits.count(); ++at) {
    row.first = splits.index(at - 1);
    row.length = splits.index(at) - row.first;
    const Dim before = ngrams.count();
    // TensorFlow pads empty rows, unless all are empty.
    for (Dim i = 0; i < widths.count() && tokens.count() > 0; ++i) {
      const Dim width = widths.index(i);
      const bool pads_fully = params.pad_width < 0 || params.pad_width >= width;
      row.add_ngrams(width, pads_fully ? width - 1 : params.pad_width, ngrams);
    }
    FORGE_TRY(ngrams.status());
    if (params.keeps_short_rows != 0 && row.length > 0 && ngrams.count() == before) {
      if (params.pad_width < 0) return c.fail("a short row needs a pad width");
      row.add_ngrams(row.length + int64_t{2} * params.pad_width, params.pad_width, ngrams);
    }
    c.output(1).set_index(at, ngrams.count());
  }
  return ngrams.finish(0, {ngrams.count()});
}

}  // namespace

FORGE_KERNEL(StringNGrams, (any), string_ngrams)

}  // namespace forge::rt
