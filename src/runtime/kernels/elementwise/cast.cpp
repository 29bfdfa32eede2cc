// Casts among the types that most models use.

#include "runtime/kernels/common/convert.h"

namespace forge::rt {

FORGE_KERNEL(CastTo_f32, (f64, i32, i64, u8, boolean), cast_elements<f32, T>)
FORGE_KERNEL(CastTo_f64, (f32, i32, i64, u8, boolean), cast_elements<f64, T>)
FORGE_KERNEL(CastTo_i32, (f32, f64, i64, u8, boolean), cast_elements<i32, T>)
FORGE_KERNEL(CastTo_i64, (f32, f64, i32, u8, boolean), cast_elements<i64, T>)
FORGE_KERNEL(CastTo_u8, (f32, f64, i32, i64, boolean), cast_elements<u8, T>)
FORGE_KERNEL(CastTo_boolean, (f32, f64, i32, i64, u8), cast_elements<boolean, T>)

}  // namespace forge::rt
