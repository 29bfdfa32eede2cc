// Fourier transforms and audio.
#include "model/op.h"
#include "runtime/kernels/signal_params.h"

namespace forge::model {
namespace {

template <int32_t kAxes>
void to_complex(Op& op) {
  op.lower_to({DType::c64}, rt::FourierParams{kAxes});
}

template <int32_t kAxes>
void to_real(Op& op) {
  if (op.type_attr("Treal", DType::f32) != DType::f32) op.refuse("its result must be float32");
  op.lower_to({DType::f32}, rt::FourierParams{kAxes});
}

void decode_wav(Op& op) {
  const rt::DecodeWavParams params{op.int32("desired_channels", -1),
                                   op.int32("desired_samples", -1)};
  if (params.channels < -1 || params.samples < -1) {
    op.refuse("desired_channels and desired_samples must each be a count, or -1");
  }
  const bool fixed = params.channels >= 0 && params.samples >= 0;
  op.set_outputs(op.emit_node(fixed ? "DecodeWavFixed" : "DecodeWav", DType::f32, op.inputs(),
                              {DType::f32, DType::i32}, params));
}

void spectrogram(Op& op) {
  op.lower(rt::SpectrogramParams{op.int32("window_size"), op.int32("stride"),
                                 op.flag("magnitude_squared", false)});
}

void mfcc(Op& op) {
  op.lower(rt::MfccParams{
      op.real("lower_frequency_limit", 20.0F), op.real("upper_frequency_limit", 4000.0F),
      op.int32("filterbank_channel_count", 40), op.int32("dct_coefficient_count", 13)});
}

constexpr OpRule kRules[] = {
    {"FFT", "T", to_complex<1>},
    {"FFT2D", "T", to_complex<2>, "FFT"},
    {"FFT3D", "T", to_complex<3>, "FFT"},
    {"IFFT", "T", to_complex<1>},
    {"IFFT2D", "T", to_complex<2>, "IFFT"},
    {"IFFT3D", "T", to_complex<3>, "IFFT"},
    {"RFFT", "FI", to_complex<1>},
    {"RFFT2D", "FI", to_complex<2>, "RFFT"},
    {"RFFT3D", "FI", to_complex<3>, "RFFT"},
    {"IRFFT", "TI", to_real<1>},
    {"IRFFT2D", "TI", to_real<2>, "IRFFT"},
    {"IRFFT3D", "TI", to_real<3>, "IRFFT"},
    {"DecodeWav", "S", decode_wav},
    {"AudioSpectrogram", "F", spectrogram},
    {"Mfcc", "FI", mfcc},
};

}  // namespace

std::span<const OpRule> signal_ops() {
  return kRules;
}

}  // namespace forge::model
