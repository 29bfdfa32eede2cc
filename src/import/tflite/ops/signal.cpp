// FFTs and audio.

#include <algorithm>
#include <span>

#include "import/tflite/convert/operands.h"
#include "import/tflite/format/custom_options.h"
#include "runtime/params/signal_params.h"

namespace forge::tflite {
namespace {

// LiteRT pads an input that is shorter than the transform.
void rfft_2d(LiteOp& op) {
  const int rank = std::max(op.input_rank(0), 2);
  const ValueId zero = op.scalar(DType::i32, 0);
  const ValueId lacking =
      op.emit(Op::Sub, {op.input(1), sizes_along(op, op.input(0), rank - 2, rank)});
  const ValueId column = op.reshape(op.emit(Op::Maximum, {lacking, zero}), {2, 1});
  const ValueId widths = op.emit(
      Op::Pad, {column, op.constant(Array::ints({rank - 2, 0, 1, 0}).reshaped({2, 2})), zero});
  const ValueId padded = op.emit(Op::Pad, {op.input(0), widths, op.scalar(op.type(), 0)});
  op.lower_for(op.type(), {padded, op.input(1)}, rt::FftParams{2});
}

void spectrogram(LiteOp& op) {
  const OptionMap options(op.source().custom_options);
  op.lower(rt::SpectrogramParams{options.integer("window_size"), options.integer("stride"),
                                 options.integer("magnitude_squared")});
}

// LiteRT drops the fractions of the frequencies.
void mfcc(LiteOp& op) {
  const OptionMap options(op.source().custom_options);
  const rt::MfccParams params{static_cast<float>(options.integer("lower_frequency_limit")),
                              static_cast<float>(options.integer("upper_frequency_limit")),
                              options.integer("filterbank_channel_count"),
                              options.integer("dct_coefficient_count")};
  op.lower_for(op.type(), {op.input(0), scalar_input(op, 1)}, params);
}

constexpr Converter kSignalConverters[] = {
    {"AudioSpectrogram", spectrogram, Op::AudioSpectrogram},
    {"Mfcc", mfcc, Op::Mfcc},
    {"RFFT2D", rfft_2d, Op::RFFT},
};

}  // namespace

std::span<const Converter> signal_ops() {
  return kSignalConverters;
}

}  // namespace forge::tflite
