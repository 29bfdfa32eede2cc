// Casts among the types that most models use.

#include "runtime/kernels/convert.h"

namespace forge::rt {

FORGE_KERNEL(CastTo_f32, (f64, i32, i64, u8, boolean), "T>f", same_shape, cast_elements<f32, T>,
             kFreeDims)
FORGE_KERNEL(CastTo_f64, (f32, i32, i64, u8, boolean), "T>d", same_shape, cast_elements<f64, T>,
             kFreeDims)
FORGE_KERNEL(CastTo_i32, (f32, f64, i64, u8, boolean), "T>i", same_shape, cast_elements<i32, T>,
             kFreeDims)
FORGE_KERNEL(CastTo_i64, (f32, f64, i32, u8, boolean), "T>l", same_shape, cast_elements<i64, T>,
             kFreeDims)
FORGE_KERNEL(CastTo_u8, (f32, f64, i32, i64, boolean), "T>u", same_shape, cast_elements<u8, T>,
             kFreeDims)
FORGE_KERNEL(CastTo_boolean, (f32, f64, i32, i64, u8), "T>b", same_shape, cast_elements<boolean, T>,
             kFreeDims)

}  // namespace forge::rt
