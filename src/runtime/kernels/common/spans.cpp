#include "runtime/kernels/common/spans.h"

#include <algorithm>

#include "runtime/kernels/common/broadcast.h"

namespace forge::rt {
namespace {

constexpr Dim kSpanBufferBytes = 2048;

struct SpanJob {
  SpanLoop loop;
  int operands;
  Dim element_bytes[kMaxSpanOperands];
  Dim out_element_bytes;
  Dim buffered_elements;
};

// Lays out `rows` rows of an operand's elements, one after another.
template <Dim kBytes>
void repeat_elements(const char* from, BroadcastRows::Operand in, Dim rows, Dim columns, char* to) {
  if (rows > columns) {
    for (Dim column = 0; column < columns; ++column) {
      for (Dim row = 0; row < rows; ++row) {
        std::memcpy(to + (row * columns + column) * kBytes,
                    from + (row * in.row_step + column * in.step) * kBytes, kBytes);
      }
    }
    return;
  }
  for (Dim row = 0; row < rows; ++row, from += in.row_step * kBytes, to += columns * kBytes) {
    if (in.step != 0) {
      std::memcpy(to, from, columns * kBytes);
      continue;
    }
    char element[kBytes];
    std::memcpy(element, from, kBytes);
    for (Dim i = 0; i < columns; ++i) std::memcpy(to + i * kBytes, element, kBytes);
  }
}

auto repeater_for(Dim element_bytes) {
  if (element_bytes == 1) return repeat_elements<1>;
  if (element_bytes == 2) return repeat_elements<2>;
  return element_bytes == 4 ? repeat_elements<4> : repeat_elements<8>;
}

// A span is several short rows, or a long one, or as much of that as the buffers hold.
void run_spans(const BroadcastRows& piece) {
  const SpanJob& job = *static_cast<const SpanJob*>(piece.settings);
  constexpr Dim kMinRowsTogether = 8;
  const Dim length = piece.length;
  const bool joins_rows = piece.rows > 1 && length * kMinRowsTogether <= job.buffered_elements;
  const Dim max_rows = joins_rows ? job.buffered_elements / length : 1;
  bool is_buffered[kMaxSpanOperands] = {};
  Dim max_columns = length;
  for (int i = 0; i < job.operands; ++i) {
    const BroadcastRows::Operand& in = piece.in[i];
    is_buffered[i] = (in.step == 0 && length > 1) || (joins_rows && in.row_step != length);
    if (is_buffered[i]) max_columns = std::min(length, job.buffered_elements);
  }

  alignas(64) char buffers[kMaxSpanOperands][kSpanBufferBytes];
  for (Dim row = 0; row < piece.rows; row += max_rows) {
    const Dim rows = std::min(max_rows, piece.rows - row);
    for (Dim column = 0; column < length; column += max_columns) {
      const Dim columns = std::min(max_columns, length - column);
      const void* spans[kMaxSpanOperands] = {};
      for (int i = 0; i < job.operands; ++i) {
        const BroadcastRows::Operand& in = piece.in[i];
        const char* first = static_cast<const char*>(in.data) +
                            (row * in.row_step + column * in.step) * job.element_bytes[i];
        spans[i] = is_buffered[i] ? buffers[i] : first;
        if (is_buffered[i] && column == 0 && (row == 0 || in.row_step != 0)) {
          repeater_for(job.element_bytes[i])(first, in, rows, columns, buffers[i]);
        }
      }
      char* out = static_cast<char*>(piece.out) + (row * length + column) * job.out_element_bytes;
      job.loop(spans, out, rows * columns);
    }
  }
}

}  // namespace

Status for_each_span(Context& c, int operands, Dim cost, SpanLoop loop) {
  const auto bytes_of = [](const Tensor& tensor) {
    return static_cast<Dim>(element_size(tensor.dtype));
  };
  SpanJob job{loop, operands, {}, bytes_of(c.output(0)), kSpanBufferBytes};
  for (int i = 0; i < operands; ++i) {
    job.element_bytes[i] = bytes_of(c.input(i));
    job.buffered_elements =
        std::min(job.buffered_elements, kSpanBufferBytes / job.element_bytes[i]);
  }
  return for_each_rows(c, operands, cost, run_spans, &job);
}

}  // namespace forge::rt
