/* Makes this process see a processor without AVX-512 or AMX. Most runtimes have no
   switch for that. Linux can make CPUID trap, and the handler answers with those bits cleared. */
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { EXTENDED_FEATURES = 7 };

static const uint8_t CPUID_OPCODE[] = {0x0f, 0xa2};

static long allow_cpuid(int allowed) {
  return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed);
}

static void answer_cpuid(int signal_number, siginfo_t* info, void* context) {
  (void)info;
  greg_t* registers = ((ucontext_t*)context)->uc_mcontext.gregs;
  if (memcmp((const void*)registers[REG_RIP], CPUID_OPCODE, sizeof CPUID_OPCODE) != 0) {
    signal(signal_number, SIG_DFL); /* a real fault, which now happens again */
    return;
  }
  const uint32_t leaf = (uint32_t)registers[REG_RAX];
  const uint32_t subleaf = (uint32_t)registers[REG_RCX];
  uint32_t a, b, c, d;
  allow_cpuid(1);
  __cpuid_count(leaf, subleaf, a, b, c, d);
  allow_cpuid(0);
  if (leaf == EXTENDED_FEATURES && subleaf == 0) {
    b &=
        ~(bit_AVX512F | bit_AVX512DQ | bit_AVX512IFMA | bit_AVX512CD | bit_AVX512BW | bit_AVX512VL);
    c = d = 0; /* everything in these came after AVX2 */
  } else if (leaf == EXTENDED_FEATURES) {
    a = b = c = d = 0;
  }
  registers[REG_RAX] = a;
  registers[REG_RBX] = b;
  registers[REG_RCX] = c;
  registers[REG_RDX] = d;
  registers[REG_RIP] += sizeof CPUID_OPCODE;
}

/* For this thread and those that it starts. Returns whether it worked. */
int hide_avx512(void) {
  const struct sigaction action = {.sa_sigaction = answer_cpuid, .sa_flags = SA_SIGINFO};
  if (sigaction(SIGSEGV, &action, NULL) != 0 || allow_cpuid(0) != 0) return 0;
  uint32_t a, b, c, d;
  __cpuid_count(EXTENDED_FEATURES, 0, a, b, c, d);
  return (b & bit_AVX2) && !(b & bit_AVX512F);
}
