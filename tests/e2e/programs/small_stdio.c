/* What a generated example prints with, for the loaders, which supply nothing variadic. It knows
 * %s, %lld and %g, and includes no header, as Apple's and Microsoft's are not at hand. */
typedef __builtin_va_list Arguments;
typedef unsigned long long Size;

void* fopen(const char* path, const char* mode);
Size fwrite(const void* from, Size size, Size count, void* file);

int putchar(int letter) {
  static void* out;
  if (!out) out = fopen("/dev/stdout", "a");
  const char byte = (char)letter;
  return (int)fwrite(&byte, 1, 1, out);
}

static void put_digits(long long value, int least) {
  if (value >= 10 || least > 1) put_digits(value / 10, least - 1);
  putchar('0' + (int)(value % 10));
}

static void put_number(double value) {
  if (value < 0) putchar('-');
  const long long millionths = (long long)((value < 0 ? -value : value) * 1e6 + 0.5);
  put_digits(millionths / 1000000, 1);
  putchar('.');
  put_digits(millionths % 1000000, 6);
}

static int print(const char* format, Arguments arguments) {
  for (; *format; ++format) {
    if (*format != '%') {
      putchar(*format);
    } else if (*++format == 's') {
      for (const char* text = __builtin_va_arg(arguments, char*); *text; ++text) putchar(*text);
    } else if (*format == 'g') {
      put_number(__builtin_va_arg(arguments, double));
    } else {
      put_digits(__builtin_va_arg(arguments, long long), 1);
      format += 2;
    }
  }
  return 0;
}

#ifdef _WIN32

void* __acrt_iob_func(unsigned stream) {
  return 0;
}

int __stdio_common_vfprintf(Size options, void* file, const char* format, void* locale,
                            Arguments arguments) {
  return print(format, arguments);
}

#else

void* __stderrp;

int printf(const char* format, ...) {
  Arguments arguments;
  __builtin_va_start(arguments, format);
  return print(format, arguments);
}

int fprintf(void* file, const char* format, ...) {
  Arguments arguments;
  __builtin_va_start(arguments, format);
  return print(format, arguments);
}

#endif
