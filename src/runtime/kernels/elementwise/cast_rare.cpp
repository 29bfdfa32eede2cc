// The casts that cast.cpp leaves out, so that few builds compile them.

#include "runtime/kernels/common/convert.h"

namespace forge::rt {

FORGE_KERNEL(CastTo_f32, (f16, bf16, i8, i16, u16, u32, u64, c64), cast_elements<f32, T>)
FORGE_KERNEL(CastTo_f64, (f16, bf16, i8, i16, u16, u32, u64, c64), cast_elements<f64, T>)
FORGE_KERNEL(CastTo_i32, (f16, bf16, i8, i16, u16, u32, u64, c64), cast_elements<i32, T>)
FORGE_KERNEL(CastTo_i64, (f16, bf16, i8, i16, u16, u32, u64, c64), cast_elements<i64, T>)
FORGE_KERNEL(CastTo_u8, (f16, bf16, i8, i16, u16, u32, u64, c64), cast_elements<u8, T>)
FORGE_KERNEL(CastTo_boolean, (f16, bf16, i8, i16, u16, u32, u64, c64), cast_elements<boolean, T>)

FORGE_KERNEL(CastTo_f16, (f32, f64, i32, i64, u8, boolean, bf16, i8, i16, u16, u32, u64, c64),
             cast_elements<f16, T>)
FORGE_KERNEL(CastTo_bf16, (f32, f64, i32, i64, u8, boolean, f16, i8, i16, u16, u32, u64, c64),
             cast_elements<bf16, T>)
FORGE_KERNEL(CastTo_i8, (f32, f64, i32, i64, u8, boolean, f16, bf16, i16, u16, u32, u64, c64),
             cast_elements<i8, T>)
FORGE_KERNEL(CastTo_i16, (f32, f64, i32, i64, u8, boolean, f16, bf16, i8, u16, u32, u64, c64),
             cast_elements<i16, T>)
FORGE_KERNEL(CastTo_u16, (f32, f64, i32, i64, u8, boolean, f16, bf16, i8, i16, u32, u64, c64),
             cast_elements<u16, T>)
FORGE_KERNEL(CastTo_u32, (f32, f64, i32, i64, u8, boolean, f16, bf16, i8, i16, u16, u64, c64),
             cast_elements<u32, T>)
FORGE_KERNEL(CastTo_u64, (f32, f64, i32, i64, u8, boolean, f16, bf16, i8, i16, u16, u32, c64),
             cast_elements<u64, T>)
FORGE_KERNEL(CastTo_c64, (f32, f64, i32, i64, u8, boolean, f16, bf16, i8, i16, u16, u32, u64),
             cast_elements<c64, T>)

}  // namespace forge::rt
