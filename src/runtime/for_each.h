#pragma once

// FORGE_FOR_EACH(f, a, b, items...) is f(a, b, item) for each of up to 14 items.
// clang-format off
#define FORGE_FOR_1(f, a, b, item) f(a, b, item)
#define FORGE_FOR_2(f, a, b, item, ...) f(a, b, item) FORGE_FOR_1(f, a, b, __VA_ARGS__)
#define FORGE_FOR_3(f, a, b, item, ...) f(a, b, item) FORGE_FOR_2(f, a, b, __VA_ARGS__)
#define FORGE_FOR_4(f, a, b, item, ...) f(a, b, item) FORGE_FOR_3(f, a, b, __VA_ARGS__)
#define FORGE_FOR_5(f, a, b, item, ...) f(a, b, item) FORGE_FOR_4(f, a, b, __VA_ARGS__)
#define FORGE_FOR_6(f, a, b, item, ...) f(a, b, item) FORGE_FOR_5(f, a, b, __VA_ARGS__)
#define FORGE_FOR_7(f, a, b, item, ...) f(a, b, item) FORGE_FOR_6(f, a, b, __VA_ARGS__)
#define FORGE_FOR_8(f, a, b, item, ...) f(a, b, item) FORGE_FOR_7(f, a, b, __VA_ARGS__)
#define FORGE_FOR_9(f, a, b, item, ...) f(a, b, item) FORGE_FOR_8(f, a, b, __VA_ARGS__)
#define FORGE_FOR_10(f, a, b, item, ...) f(a, b, item) FORGE_FOR_9(f, a, b, __VA_ARGS__)
#define FORGE_FOR_11(f, a, b, item, ...) f(a, b, item) FORGE_FOR_10(f, a, b, __VA_ARGS__)
#define FORGE_FOR_12(f, a, b, item, ...) f(a, b, item) FORGE_FOR_11(f, a, b, __VA_ARGS__)
#define FORGE_FOR_13(f, a, b, item, ...) f(a, b, item) FORGE_FOR_12(f, a, b, __VA_ARGS__)
#define FORGE_FOR_14(f, a, b, item, ...) f(a, b, item) FORGE_FOR_13(f, a, b, __VA_ARGS__)
#define FORGE_FOR_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, count, ...) FORGE_FOR_##count
#define FORGE_FOR_EACH(f, a, b, ...) \
  FORGE_FOR_PICK(__VA_ARGS__, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(f, a, b, __VA_ARGS__)
// clang-format on

// `FORGE_UNWRAP list` is the items of a list in parentheses.
#define FORGE_UNWRAP(...) __VA_ARGS__
