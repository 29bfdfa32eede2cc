// Random numbers, drawn from Philox's words as TensorFlow draws them, so that equal seeds give
// equal results. Each sampler takes (shape or tensor, key, counter, algorithm), then its own
// inputs.
#include <algorithm>
#include <cmath>

#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/kernels/common/wide_loops.h"
#include "runtime/kernels/random/draws.h"
#include "runtime/params/random_params.h"

namespace forge::rt {
namespace {

// Stands in for the generator, with words that it has made already.
struct MadeWords {
  const uint32_t* word;

  uint32_t next() { return *word++; }
};

template <typename T>
T random_bits(MadeWords& words) {
  const uint64_t low = words.next();
  return static_cast<T>(sizeof(T) == 4 ? low : low | uint64_t{words.next()} << 32);
}

// An element takes one word, or two if it has 8 bytes.
template <typename T, T (*draw)(MadeWords&)>
void draw_elements(Philox generator, T* out, Dim count) {
  constexpr Dim kWordsEach = sizeof(T) == 8 ? 2 : 1;
  constexpr Dim kBatch = 256 / kWordsEach;
  uint32_t words[kBatch * kWordsEach];
  for (Dim done = 0; done < count; done += kBatch) {
    const Dim batch = std::min(kBatch, count - done);
    generator.fill(words, static_cast<size_t>(batch * kWordsEach + 3) / 4);
    MadeWords made{words};
    for (Dim i = 0; i < batch; ++i) out[done + i] = draw(made);
  }
}

template <typename T, T (*draw)(MadeWords&)>
Status fill_with(Context& c) {
  Philox generator;
  FORGE_TRY(read_generator(c, generator));
  widest<draw_elements<T, draw>>(c.cpu())(generator, c.output(0).as<T>(), c.output(0).count());
  return Status::ok;
}

// Inputs 4 and 5 are minval and maxval.
template <typename T>
Status uniform_integers(Context& c) {
  using Unsigned = std::make_unsigned_t<T>;
  FORGE_TRY(require_single(c, c.input(4), "minval"));
  FORGE_TRY(require_single(c, c.input(5), "maxval"));
  const T minval = *c.input(4).as<T>();
  const T maxval = *c.input(5).as<T>();
  if (minval >= maxval)
    return c.fail("minval is {}, but must be below maxval, {}", {minval, maxval});
  FORGE_TRY((fill_with<Unsigned, random_bits>(c)));
  const Unsigned range = static_cast<Unsigned>(maxval) - static_cast<Unsigned>(minval);
  auto* out = c.output(0).as<Unsigned>();
  for (Dim i = 0, count = c.output(0).count(); i < count; ++i) {
    out[i] = static_cast<Unsigned>(minval) + out[i] % range;
  }
  return Status::ok;
}

// Elements come in groups, as many as one block of words gives. With truncation, each group starts
// in its own reserve of words, and draws again for what lies two deviations out.
template <typename T, bool kTruncates>
Status normals(Context& c) {
  Philox generator;
  FORGE_TRY(read_generator(c, generator));
  constexpr Dim kGroup = 16 / sizeof(T);
  T* out = c.output(0).as<T>();
  const Dim count = c.output(0).count();
  for (Dim at = 0; at < count;) {
    Philox words = generator;
    for (const Dim end = std::min(at + kGroup, count); at < end;) {
      T pair[2];
      normal_pair(words, pair);
      for (const T value : pair) {
        if (at < end && (!kTruncates || std::fabs(value) < 2)) out[at++] = value;
      }
    }
    generator.skip_blocks(kTruncates ? kGroup * kReservedPerElement / 4 : 1);
  }
  return Status::ok;
}

// A logit that is not finite is never drawn.
template <typename T>
Status multinomial(Context& c) {
  Philox generator;
  FORGE_TRY(read_generator(c, generator));
  const Dim classes = c.input(0).shape[1];
  Tensor& out = c.output(0);
  double* totals = nullptr;
  FORGE_TRY(c.temporary(classes, totals));
  for (Dim row = 0; row < out.shape[0]; ++row) {
    const T* logits = c.input(0).as<T>() + row * classes;
    double largest = -HUGE_VAL;
    for (Dim i = 0; i < classes; ++i) {
      if (std::isfinite(logits[i])) largest = std::max<double>(largest, logits[i]);
    }
    double total = 0;
    for (Dim i = 0; i < classes; ++i) {
      if (std::isfinite(logits[i])) total += std::exp(logits[i] - largest);
      totals[i] = total;
    }
    for (Dim i = 0; i < out.shape[1]; ++i) {
      const double* drawn =
          std::upper_bound(totals, totals + classes, uniform<f64>(generator) * total);
      out.set_index(row * out.shape[1] + i, drawn - totals);
    }
  }
  return Status::ok;
}

// Along axis 0, by Fisher and Yates.
Status shuffle(Context& c) {
  Philox generator;
  FORGE_TRY(read_generator(c, generator));
  const Tensor& in = c.input(0);
  const Dim count = in.rank() > 0 ? in.shape[0] : 1;
  Dim* order = nullptr;
  FORGE_TRY(c.temporary(count, order));
  for (Dim i = 0; i < count; ++i) order[i] = i;
  for (Dim i = 0; i < count; ++i) {
    std::swap(order[i], order[i + generator.next() % static_cast<size_t>(count - i)]);
    copy_row(in, order[i], c.output(0), i, c.output(0).bytes / count);
  }
  return Status::ok;
}

Status key_counter(Context& c) {
  constexpr uint64_t kScramblingKey = 0x02461e293ec8f720U;
  Philox generator(kScramblingKey, c.input(0).as<u64>()[0], c.input(0).as<u64>()[1]);
  c.output(0).as<u64>()[0] = generator.next_pair();
  c.output(1).as<u64>()[0] = 0;
  c.output(1).as<u64>()[1] = generator.next_pair();
  return Status::ok;
}

uint64_t blocks_used(RandomUse use, const Shape& drawn) {
  const auto rounded_up = [](Dim words) { return (static_cast<uint64_t>(words) + 3) / 4; };
  if (drawn.count() == 0) return 0;
  if (use == RandomUse::shuffle) return drawn.rank > 0 ? rounded_up(drawn[0] - 1) : 0;
  if (use == RandomUse::multinomial)
    return drawn[0] * rounded_up(drawn[1]) * 8 * kReservedPerElement;
  return drawn.count() * kReservedPerElement;
}

// RandomAdvance(counter, what was drawn) gives a stateful op's counter for its next run.
Status advance(Context& c) {
  FORGE_TRY(require_shape(c, c.input(0), {2}, "the counter"));
  Philox generator(0, c.input(0).as<u64>()[0], c.input(0).as<u64>()[1]);
  generator.skip_blocks(blocks_used(c.params<RandomAdvanceParams>().use, c.input(1).shape));
  std::memcpy(c.output(0).data, generator.counter(), 2 * sizeof(u64));
  return Status::ok;
}

}  // namespace

// Input 0 holds a row of logits for each distribution, and input 4 the number of samples.
Status multinomial_shape(Context& c) {
  FORGE_TRY(c.require_rank(c.input(0), 2, "the logits"));
  if (c.input(0).shape[1] == 0) return c.fail("the logits have no classes");
  Dim samples = 0;
  FORGE_TRY(read_size(c, c.input(4), "num_samples", samples));
  c.output(0).shape = {c.input(0).shape[0], samples};
  return Status::ok;
}

// RandomKeyCounter(seed) scrambles two numbers into a key and a counter.
Status key_counter_shape(Context& c) {
  c.output(0).shape = {1};
  c.output(1).shape = {2};
  return require_shape(c, c.input(0), {2}, "the seed");
}

FORGE_KERNEL(RandomUniform, (f32, f64, f16, bf16), fill_with<T, uniform<T, MadeWords>>)
FORGE_KERNEL(RandomBits, (b4, b8), fill_with<T, random_bits>)
FORGE_KERNEL(RandomIntegers, (i32, i64), uniform_integers<T>)
FORGE_KERNEL(RandomNormal, (f32, f64), normals<T, false>, kUsesLibm)
FORGE_KERNEL(TruncatedNormal, (f32, f64), normals<T, true>, kUsesLibm)
FORGE_KERNEL(Multinomial, (f32, f64), multinomial<T>, kUsesLibm)
FORGE_KERNEL(RandomShuffle, (any), shuffle)
FORGE_KERNEL(RandomKeyCounter, (i64), key_counter)
FORGE_KERNEL(RandomAdvance, (u64), advance)

}  // namespace forge::rt
