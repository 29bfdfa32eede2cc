// DecodeWav. The file is "RIFF", a length, "WAVE", and chunks. A chunk is a 4-byte name, a 4-byte
// length and that many bytes. "fmt " holds the encoding (2 bytes), channels (2), sample rate (4),
// bytes a second (4), bytes a frame (2) and bits a sample (2); "data" holds the frames.
#include "runtime/kernel.h"
#include "runtime/params/signal_params.h"

namespace forge::rt {
namespace {

template <typename T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

bool is_named(const char* bytes, const char* name) {
  return load<uint32_t>(bytes) == load<uint32_t>(name);
}

struct Wav {
  Dim channels = 0;
  int32_t rate = 0;
  Dim frames = 0;
  const char* samples = nullptr;
};

Status read_format(Context& c, const char* chunk, size_t bytes, Wav& wav) {
  if (bytes < 16) return c.fail("the WAV file's format chunk is too short");
  const auto encoding = load<uint16_t>(chunk);
  const auto bits = load<uint16_t>(chunk + 14);
  wav.channels = load<uint16_t>(chunk + 2);
  wav.rate = load<int32_t>(chunk + 4);
  constexpr uint16_t kPcm = 1;
  if (encoding != kPcm || bits != 16) {
    return c.fail("unsupported WAV encoding {} with {} bits: convert it to 16-bit PCM",
                  {encoding, bits});
  }
  if (wav.channels == 0 || load<uint16_t>(chunk + 12) != 2 * wav.channels) {
    return c.fail("the WAV file's frame size is incompatible with its {} channels", {wav.channels});
  }
  return Status::ok;
}

Status parse(Context& c, Wav& wav) {
  const char* file = c.input(0).as<char>();
  const size_t size = c.input(0).bytes;
  if (size < 12 || !is_named(file, "RIFF") || !is_named(file + 8, "WAVE")) {
    return c.fail("the input is not a WAV file: it does not start with RIFF and WAVE");
  }
  for (size_t at = 12; size - at >= 8;) {
    const char* name = file + at;
    const size_t bytes = load<uint32_t>(name + 4);
    at += 8;
    if (bytes > size - at) return c.fail("the WAV file is truncated, at {} bytes", {size});
    if (is_named(name, "fmt ")) FORGE_TRY(read_format(c, file + at, bytes, wav));
    if (is_named(name, "data") && wav.channels > 0) {
      wav.frames = static_cast<Dim>(bytes) / (2 * wav.channels);
      wav.samples = file + at;
      return Status::ok;
    }
    at += bytes;
    // A zero should pad a chunk of odd length, but TensorFlow reads only files that leave it out.
    if (bytes % 2 == 1 && at < size && file[at] == 0) ++at;
  }
  return c.fail("the WAV file has no format chunk with a data chunk after it");
}

// Missing frames are silent, and missing channels repeat the last.
void write_outputs(Context& c, const Wav& wav) {
  const Shape& shape = c.output(0).shape;
  auto* out = c.output(0).as<float>();
  for (Dim frame = 0; frame < shape[0]; ++frame) {
    for (Dim channel = 0; channel < shape[1]; ++channel) {
      const Dim source = channel < wav.channels ? channel : wav.channels - 1;
      const int sample =
          frame < wav.frames ? load<int16_t>(wav.samples + 2 * (frame * wav.channels + source)) : 0;
      *out++ = static_cast<float>(sample) / 32768;
    }
  }
  *c.output(1).as<int32_t>() = wav.rate;
}

Status decode(Context& c) {
  const auto params = c.params<DecodeWavParams>();
  Wav wav;
  FORGE_TRY(parse(c, wav));
  FORGE_TRY(c.allocate_output(0, {params.samples < 0 ? wav.frames : params.samples,
                                  params.channels < 0 ? wav.channels : params.channels}));
  FORGE_TRY(c.allocate_output(1, Shape()));
  write_outputs(c, wav);
  return Status::ok;
}

Status decode_fixed(Context& c) {
  Wav wav;
  FORGE_TRY(parse(c, wav));
  write_outputs(c, wav);
  return Status::ok;
}

}  // namespace

// When the model fixes both sizes, all that follows can be planned ahead.
Status decode_wav_shape(Context& c) {
  const auto params = c.params<DecodeWavParams>();
  if (params.samples < 0 || params.channels < 0) return c.fail("the sizes are not fixed");
  c.output(0).shape = {params.samples, params.channels};
  c.output(1).shape = Shape();
  return Status::ok;
}

FORGE_KERNEL(DecodeWav, (f32), decode)
FORGE_KERNEL(DecodeWavFixed, (f32), decode_fixed)

}  // namespace forge::rt
