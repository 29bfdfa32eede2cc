#pragma once

#include "runtime/dtype.h"

// A signature has a letter for each input, then ">", then one for each output: "Tn>T".
//
//   f float32   d float64   h float16   g bfloat16   c complex64   b bool   t string   L list
//   y int8      s int16     i int32     l int64      n int32 or int64
//   u uint8     w uint16    x uint32    q uint64
//
//   .  any type but a string or a list             ?  any type at all
//   T  a type of the kernel's tag, and the same one wherever T stands
//   U  as ".", and V as "?", but the same one wherever they stand
//   *  any number of the letter before it; two of these on one side stand for equally many
namespace forge::rt {

constexpr uint32_t type_bit(DType dtype) {
  return 1U << static_cast<uint32_t>(dtype);
}

// The types that each tag of dtype.h serves.
namespace types_of_tag {
constexpr uint32_t f32 = type_bit(DType::f32);
constexpr uint32_t f64 = type_bit(DType::f64);
constexpr uint32_t f16 = type_bit(DType::f16);
constexpr uint32_t bf16 = type_bit(DType::bf16);
constexpr uint32_t i8 = type_bit(DType::i8);
constexpr uint32_t i16 = type_bit(DType::i16);
constexpr uint32_t i32 = type_bit(DType::i32);
constexpr uint32_t i64 = type_bit(DType::i64);
constexpr uint32_t u8 = type_bit(DType::u8);
constexpr uint32_t u16 = type_bit(DType::u16);
constexpr uint32_t u32 = type_bit(DType::u32);
constexpr uint32_t u64 = type_bit(DType::u64);
constexpr uint32_t boolean = type_bit(DType::boolean);
constexpr uint32_t c64 = type_bit(DType::c64);
constexpr uint32_t b1 = i8 | u8 | boolean;
constexpr uint32_t b2 = i16 | u16 | f16 | bf16;
constexpr uint32_t b4 = i32 | u32 | f32;
constexpr uint32_t b8 = i64 | u64 | f64 | c64;
constexpr uint32_t any = b1 | b2 | b4 | b8;
}  // namespace types_of_tag

// Reads a signature against one step: first its inputs, and then its outputs.
class SignatureMatch {
 public:
  SignatureMatch(const char* signature, uint32_t types) : next_(signature), bound_{types, ~0U} {}

  // Starts on a side. False if it cannot have that many operands.
  bool expect(uint32_t count);
  // Call it once for each of them, with a valid type.
  bool accept(DType dtype);

 private:
  const char* next_;
  const char* letter_ = nullptr;
  uint32_t bound_[2];  // what T may still be, and what U or V may
  uint32_t repeats_ = 0;
  uint32_t left_ = 0;  // of the current letter
};

}  // namespace forge::rt
