// The casts that cast.cpp leaves out, so that few builds compile them.

#include "runtime/kernels/convert.h"

namespace forge::rt {

FORGE_KERNEL(CastTo_f32, (f16, bf16, i8, i16, u16, u32, u64, c64), "T>f", same_shape,
             cast_elements<f32, T>, kFreeDims)
FORGE_KERNEL(CastTo_f64, (f16, bf16, i8, i16, u16, u32, u64, c64), "T>d", same_shape,
             cast_elements<f64, T>, kFreeDims)
FORGE_KERNEL(CastTo_i32, (f16, bf16, i8, i16, u16, u32, u64, c64), "T>i", same_shape,
             cast_elements<i32, T>, kFreeDims)
FORGE_KERNEL(CastTo_i64, (f16, bf16, i8, i16, u16, u32, u64, c64), "T>l", same_shape,
             cast_elements<i64, T>, kFreeDims)
FORGE_KERNEL(CastTo_u8, (f16, bf16, i8, i16, u16, u32, u64, c64), "T>u", same_shape,
             cast_elements<u8, T>, kFreeDims)
FORGE_KERNEL(CastTo_boolean, (f16, bf16, i8, i16, u16, u32, u64, c64), "T>b", same_shape,
             cast_elements<boolean, T>, kFreeDims)

FORGE_KERNEL(CastTo_f16, (f32, f64, i32, i64, u8, boolean, bf16, i8, i16, u16, u32, u64, c64),
             "T>h", same_shape, cast_elements<f16, T>, kFreeDims)
FORGE_KERNEL(CastTo_bf16, (f32, f64, i32, i64, u8, boolean, f16, i8, i16, u16, u32, u64, c64),
             "T>g", same_shape, cast_elements<bf16, T>, kFreeDims)
FORGE_KERNEL(CastTo_i8, (f32, f64, i32, i64, u8, boolean, f16, bf16, i16, u16, u32, u64, c64),
             "T>y", same_shape, cast_elements<i8, T>, kFreeDims)
FORGE_KERNEL(CastTo_i16, (f32, f64, i32, i64, u8, boolean, f16, bf16, i8, u16, u32, u64, c64),
             "T>s", same_shape, cast_elements<i16, T>, kFreeDims)
FORGE_KERNEL(CastTo_u16, (f32, f64, i32, i64, u8, boolean, f16, bf16, i8, i16, u32, u64, c64),
             "T>w", same_shape, cast_elements<u16, T>, kFreeDims)
FORGE_KERNEL(CastTo_u32, (f32, f64, i32, i64, u8, boolean, f16, bf16, i8, i16, u16, u64, c64),
             "T>x", same_shape, cast_elements<u32, T>, kFreeDims)
FORGE_KERNEL(CastTo_u64, (f32, f64, i32, i64, u8, boolean, f16, bf16, i8, i16, u16, u32, c64),
             "T>q", same_shape, cast_elements<u64, T>, kFreeDims)
FORGE_KERNEL(CastTo_c64, (f32, f64, i32, i64, u8, boolean, f16, bf16, i8, i16, u16, u32, u64),
             "T>c", same_shape, cast_elements<c64, T>, kFreeDims)

}  // namespace forge::rt
