#pragma once

#include "runtime/api.h"
#include "runtime/context.h"
#include "runtime/signature.h"

namespace forge::rt {
class Program;
struct StepRecord;
}  // namespace forge::rt

// An op for one element type. It keeps no state, and gets all memory from its Context.
//
// A Program may come from anyone. So a kernel relies on nothing but its signature, which the loader
// checks, and on what it checks itself: shapes, attributes and indices.
struct forge_kernel {
  // The operands' types, and those that T may stand for in them. See signature.h.
  uint32_t types;
  const char* signature;
  // Checks the operands and sets each output's shape. It may read the data of only those inputs
  // that the traits name with reads(). Null when the shapes depend on the data: run() then calls
  // allocate_output().
  forge::rt::Status (*shape)(forge::rt::Context&);
  // Not called when every output is empty, unless the kernel has kEffect. Null for a view: output
  // 0 is then input 0's memory under another shape.
  forge::rt::Status (*run)(forge::rt::Context&);
  uint32_t traits;
  // For a kernel that uses blocks or variables: whether the step names them rightly.
  bool (*fits)(const forge::rt::Program&, const forge::rt::StepRecord&) = nullptr;
};

namespace forge::rt {

using Kernel = forge_kernel;

// The shape rule reads the data of this input, one of the first 15.
constexpr uint32_t reads(int input) {
  return 1U << input;
}
// The shape rule reads the data of the last input.
constexpr uint32_t kReadsLast = 1U << 15;
// The shape rule copes with free dimensions (shape.h). Without this, the compiler calls it only
// for shapes that are fully known.
constexpr uint32_t kFreeDims = 1U << 16;
// The inputs that the shape rule reads are sizes, and it copes with free ones among them.
constexpr uint32_t kFreeSizes = 1U << 17;
// run() looks at its inputs' shapes alone.
constexpr uint32_t kShapeOnly = 1U << 18;
// run() only rearranges elements, as the inputs that the shape rule reads say. So the compiler can
// trace free sizes through it.
constexpr uint32_t kRearranges = 1U << 19;
// The result depends on the platform's maths library, so it is never folded at build time.
constexpr uint32_t kUsesLibm = 1U << 20;
// The step must run exactly where it stands: it uses state, checks something or runs blocks.
constexpr uint32_t kEffect = 1U << 21;
// Output 0 is the inputs joined along one axis, and run() skips a part that is in place already.
constexpr uint32_t kJoins = 1U << 22;
// One of the step's blocks runs, once. It may release the lists that the step would.
constexpr uint32_t kBranches = 1U << 23;

// Output 0 may be given the very memory of this input, one of the first 6, if both have one type
// and size. So run() must read each element of the input before it writes that of the output, and
// never after. The plain kernels are never asked to.
constexpr uint32_t overwrites(uint32_t input) {
  return 1U << (26 + input);
}
// For elementwise kernels on tuned routines. A loop that the compiler vectorises should do without:
// its check for overlap would send it down the scalar path.
constexpr uint32_t kInPlace = overwrites(0) | overwrites(1);

inline bool may_overwrite(const Kernel& kernel, uint32_t input) {
  return input < 6 && (kernel.traits & overwrites(input)) != 0;
}

inline bool shape_reads(const Kernel& kernel, int input, int input_count) {
  if (input == input_count - 1 && (kernel.traits & kReadsLast) != 0) return true;
  return input < 15 && (kernel.traits & reads(input)) != 0;
}

// The shape rule of a kernel whose one output has the shape of input 0.
Status same_shape(Context& c);
Status scalar_shape(Context& c);

// A planned step takes these two calls: the first when the session plans, the second at each run.
Status infer_shapes(const Kernel& kernel, Context& c);
Status run_shaped(const Kernel& kernel, Context& c);
// Any other step takes this one, which draws the outputs and the scratch memory from the pool.
Status evaluate(const Kernel& kernel, Context& c);

}  // namespace forge::rt

// Defines an op's kernels, one for each type tag of dtype.h, with T standing for the type:
//
//   FORGE_KERNEL(Softmax, (f32, f64), "T>T", same_shape, softmax<T>, kFreeDims | kUsesLibm)
//
// Write it at the start of a line, in namespace forge::rt: forge's build finds kernels by this
// text. float16 and bfloat16 borrow the f32 kernel, and narrow integers the i32 or i64 one.
#define FORGE_KERNEL(op, tags, ...) FORGE_KERNEL_EACH(op, (__VA_ARGS__), FORGE_KERNEL_UNWRAP tags)

#define FORGE_KERNEL_UNWRAP(...) __VA_ARGS__
// A generated project gives C names to just the kernels that its model uses, so that the compiler
// drops the others.
#ifdef FORGE_IN_PROJECT
#define FORGE_KERNEL_OBJECT(op, tag) [[maybe_unused]] constexpr Kernel kernel
#else
#define FORGE_KERNEL_OBJECT(op, tag) extern "C" const Kernel forge_kernel_##op##_##tag
#endif
#define FORGE_KERNEL_1(op, fields, tag)                                          \
  namespace op##_##tag {                                                         \
    using T [[maybe_unused]] = tag;                                              \
    FORGE_KERNEL_OBJECT(op, tag){types_of_tag::tag, FORGE_KERNEL_UNWRAP fields}; \
  }
// clang-format off
#define FORGE_KERNEL_2(o, f, t, ...) FORGE_KERNEL_1(o, f, t) FORGE_KERNEL_1(o, f, __VA_ARGS__)
#define FORGE_KERNEL_3(o, f, t, ...) FORGE_KERNEL_1(o, f, t) FORGE_KERNEL_2(o, f, __VA_ARGS__)
#define FORGE_KERNEL_4(o, f, t, ...) FORGE_KERNEL_1(o, f, t) FORGE_KERNEL_3(o, f, __VA_ARGS__)
#define FORGE_KERNEL_5(o, f, t, ...) FORGE_KERNEL_1(o, f, t) FORGE_KERNEL_4(o, f, __VA_ARGS__)
#define FORGE_KERNEL_6(o, f, t, ...) FORGE_KERNEL_1(o, f, t) FORGE_KERNEL_5(o, f, __VA_ARGS__)
#define FORGE_KERNEL_7(o, f, t, ...) FORGE_KERNEL_1(o, f, t) FORGE_KERNEL_6(o, f, __VA_ARGS__)
#define FORGE_KERNEL_8(o, f, t, ...) FORGE_KERNEL_1(o, f, t) FORGE_KERNEL_7(o, f, __VA_ARGS__)
#define FORGE_KERNEL_9(o, f, t, ...) FORGE_KERNEL_1(o, f, t) FORGE_KERNEL_8(o, f, __VA_ARGS__)
#define FORGE_KERNEL_10(o, f, t, ...) FORGE_KERNEL_1(o, f, t) FORGE_KERNEL_9(o, f, __VA_ARGS__)
#define FORGE_KERNEL_11(o, f, t, ...) FORGE_KERNEL_1(o, f, t) FORGE_KERNEL_10(o, f, __VA_ARGS__)
#define FORGE_KERNEL_12(o, f, t, ...) FORGE_KERNEL_1(o, f, t) FORGE_KERNEL_11(o, f, __VA_ARGS__)
#define FORGE_KERNEL_13(o, f, t, ...) FORGE_KERNEL_1(o, f, t) FORGE_KERNEL_12(o, f, __VA_ARGS__)
#define FORGE_KERNEL_14(o, f, t, ...) FORGE_KERNEL_1(o, f, t) FORGE_KERNEL_13(o, f, __VA_ARGS__)
#define FORGE_KERNEL_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, count, ...) FORGE_KERNEL_##count
#define FORGE_KERNEL_EACH(op, fields, ...) \
  FORGE_KERNEL_PICK(__VA_ARGS__, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(op, fields, __VA_ARGS__)
// clang-format on
