/* A plugin for qemu-aarch64 that counts how often each translated block runs.
 *
 * The guest calls getpgid() to start a measurement, and again to end it. Each measurement then adds
 * to the file that the plugin's argument `log=` names: a line for each block that ran, with its
 * count, its address and its instructions, and an empty line. The guest must have one busy thread.
 */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Debian has no header for the plugin interface. These are from its first version, in qemu 7.2. */
typedef struct qemu_plugin_tb Translation;
typedef struct qemu_plugin_insn Instruction;
enum { INLINE_ADD_U64 };
uint64_t qemu_plugin_tb_vaddr(const Translation*);
size_t qemu_plugin_tb_n_insns(const Translation*);
Instruction* qemu_plugin_tb_get_insn(const Translation*, size_t index);
const void* qemu_plugin_insn_data(const Instruction*);
void qemu_plugin_register_vcpu_tb_exec_inline(Translation*, int operation, void* sum,
                                              uint64_t term);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*)(uint64_t, Translation*));
void qemu_plugin_register_vcpu_syscall_cb(uint64_t plugin, void (*)(uint64_t, unsigned, int64_t));

int qemu_plugin_version = 1;

enum { GUEST_GETPGID = 155, INSTRUCTION_BYTES = 4 };

typedef struct Block {
  struct Block* older;
  uint64_t count;
  uint64_t address;
  size_t bytes;
  uint8_t code[];
} Block;

static Block* newest;
static FILE* log_file;
static bool is_measuring;

static void add_block(uint64_t plugin, Translation* translation) {
  (void)plugin;
  const size_t bytes = INSTRUCTION_BYTES * qemu_plugin_tb_n_insns(translation);
  Block* block = malloc(sizeof *block + bytes);
  *block = (Block){newest, 0, qemu_plugin_tb_vaddr(translation), bytes};
  for (size_t at = 0; at < bytes; at += INSTRUCTION_BYTES) {
    const Instruction* instruction = qemu_plugin_tb_get_insn(translation, at / INSTRUCTION_BYTES);
    memcpy(block->code + at, qemu_plugin_insn_data(instruction), INSTRUCTION_BYTES);
  }
  newest = block;
  qemu_plugin_register_vcpu_tb_exec_inline(translation, INLINE_ADD_U64, &block->count, 1);
}

static void write_block(const Block* block) {
  fprintf(log_file, "%" PRIx64 " %" PRIx64 " ", block->count, block->address);
  for (size_t at = 0; at < block->bytes; ++at) fprintf(log_file, "%02x", block->code[at]);
  fputs("\n", log_file);
}

static void watch_for_marker(uint64_t plugin, unsigned core, int64_t call) {
  (void)plugin;
  (void)core;
  if (call != GUEST_GETPGID) return;
  for (Block* block = newest; block; block = block->older) {
    if (is_measuring && block->count != 0) write_block(block);
    block->count = 0;
  }
  if (is_measuring) fputs("\n", log_file);
  fflush(log_file);
  is_measuring = !is_measuring;
}

int qemu_plugin_install(uint64_t plugin, const void* system, int count, char** arguments) {
  (void)system;
  log_file = count == 1 ? fopen(arguments[0] + strlen("log="), "w") : NULL;
  if (!log_file) return EXIT_FAILURE;
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, add_block);
  qemu_plugin_register_vcpu_syscall_cb(plugin, watch_for_marker);
  return EXIT_SUCCESS;
}
