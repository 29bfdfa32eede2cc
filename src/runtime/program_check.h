#pragma once

#include "runtime/program.h"
#include "runtime/resources.h"

// What makes a Program from a stranger safe to run. Both checks take time in proportion to its
// size. Shapes and attributes are left to the kernels, which check them for every model.
namespace forge::rt {

// Each step is a bijection, so damage to any one 8-byte word is always found. It is no signature.
uint64_t program_checksum(const ProgramHeader& header);

// The version, the size, the checksum and the list of models. `bytes` are aligned.
Status check_program(Resources& resources, const void* bytes, size_t size);

// That every offset lies inside and is aligned, that the library has each kernel, that each step's
// operands fit its kernel's signature, and that each value is defined once, and is used only after
// that, within its block and before it is released.
Status check_model(Resources& resources, const Program& program, const forge_library& library);

// Null if the library has none of that name.
const forge_kernel* find_kernel(const forge_library& library, const char* name);

}  // namespace forge::rt
