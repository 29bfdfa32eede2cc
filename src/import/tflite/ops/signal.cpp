// FFTs and audio.

#include <span>

#include "import/tflite/convert/operands.h"
#include "import/tflite/format/custom_options.h"
#include "runtime/params/signal_params.h"

namespace forge::tflite {
namespace {

void rfft_2d(LiteOp& op) {
  op.lower(rt::FftParams{2});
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
