# What all targets share.
abstract: true
toolchain: zig
instruction_sets:
  base: []
library:
  prefix: lib
  suffix: .a
imports: [
  # Nothing that aborts or prints.
  calloc, free, malloc, memchr, memcmp, memcpy, memmove, memset, strcmp, strlen, strncmp,
  acos, acosf, acosh, acoshf, asin, asinf, asinh, asinhf, atan, atanf, atan2, atan2f, atanh,
  atanhf, cbrt, cbrtf, ceil, ceilf, copysign, copysignf, cos, cosf, cosh, coshf, erf, erff, erfc,
  erfcf, exp, expf, exp2, exp2f, expm1, expm1f, floor, floorf, fma, fmaf, fmax, fmaxf, fmin,
  fminf, fmod, fmodf, lgamma, lgammaf, llrint, llrintf, llround, llroundf, log, logf, log10,
  log10f, log1p, log1pf, log2, log2f, lrint, lrintf, lround, lroundf, modf, modff, nearbyint,
  nearbyintf, nextafter, nextafterf, pow, powf, remainder, remainderf, rint, rintf, round, roundf,
  scalbn, scalbnf, sin, sinf, sinh, sinhf, sqrt, sqrtf, tan, tanf, tanh, tanhf, tgamma, tgammaf,
  trunc, truncf,
  # Windows has no float form of these.
  frexp, hypot, ldexp,
]
