// FFTs and audio.
#include "import/tensorflow/convert/tf_op.h"
#include "runtime/params/signal_params.h"

namespace forge::tensorflow {
namespace {

template <int32_t kAxes>
void to_complex(TfOp& op) {
  op.lower_to({DType::c64}, rt::FftParams{kAxes});
}

template <int32_t kAxes>
void to_real(TfOp& op) {
  if (op.type_attr("Treal", DType::f32) != DType::f32) op.refuse("its result must be float32");
  op.lower_to({DType::f32}, rt::FftParams{kAxes});
}

void decode_wav(TfOp& op) {
  const rt::DecodeWavParams params{op.int32("desired_channels", -1),
                                   op.int32("desired_samples", -1)};
  if (params.channels < -1 || params.samples < -1) {
    op.refuse("desired_channels and desired_samples must each be a count, or -1");
  }
  const bool fixed = params.channels >= 0 && params.samples >= 0;
  op.set_outputs(op.emit_node(fixed ? Op::DecodeWavFixed : Op::DecodeWav, DType::f32, op.inputs(),
                              {DType::f32, DType::i32}, params));
}

void spectrogram(TfOp& op) {
  op.lower(rt::SpectrogramParams{op.int32("window_size"), op.int32("stride"),
                                 op.flag("magnitude_squared", false)});
}

void mfcc(TfOp& op) {
  op.lower(rt::MfccParams{
      op.real("lower_frequency_limit", 20.0F), op.real("upper_frequency_limit", 4000.0F),
      op.int32("filterbank_channel_count", 40), op.int32("dct_coefficient_count", 13)});
}

constexpr Converter kSignalConverters[] = {
    {"FFT", "T", to_complex<1>},
    {"FFT2D", "T", to_complex<2>, Op::FFT},
    {"FFT3D", "T", to_complex<3>, Op::FFT},
    {"IFFT", "T", to_complex<1>},
    {"IFFT2D", "T", to_complex<2>, Op::IFFT},
    {"IFFT3D", "T", to_complex<3>, Op::IFFT},
    {"RFFT", "f32, index", to_complex<1>},
    {"RFFT2D", "f32, index", to_complex<2>, Op::RFFT},
    {"RFFT3D", "f32, index", to_complex<3>, Op::RFFT},
    {"IRFFT", "T, index", to_real<1>},
    {"IRFFT2D", "T, index", to_real<2>, Op::IRFFT},
    {"IRFFT3D", "T, index", to_real<3>, Op::IRFFT},
    {"DecodeWav", "string", decode_wav},
    {"AudioSpectrogram", "f32", spectrogram},
    {"Mfcc", "f32, index", mfcc},
};

}  // namespace

std::span<const Converter> signal_ops() {
  return kSignalConverters;
}

}  // namespace forge::tensorflow
