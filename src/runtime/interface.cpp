#include "runtime/interface.h"

#include "runtime/cold.h"

FORGE_BEGIN_COLD

namespace forge::rt {
namespace {

// TensorFlow's "name" and "name:0" are one tensor.
bool is_same_name(const char* a, const char* b) {
  for (; *a == *b; ++a, ++b) {
    if (*a == '\0') return true;
  }
  const char* rest = *a == '\0' ? b : a;
  return (*a == '\0' || *b == '\0') && rest[0] == ':' && rest[1] == '0' && rest[2] == '\0';
}

// The inputs or the outputs of a model.
struct Ports {
  Ports(const Program& of, Side side)
      : program(of),
        records(of[side == Side::inputs ? of.model().inputs : of.model().outputs]),
        values(of[side == Side::inputs ? of.model().main.params : of.model().main.results]) {}

  const char* name(uint32_t i) const { return program.at(records[i].name); }
  DType dtype(uint32_t i) const { return program[program.model().values][values[i]].dtype; }
  const int64_t* dims(uint32_t i) const { return program[records[i].dims].begin(); }

  const Program& program;
  Items<PortRecord> records;
  Items<uint32_t> values;
};

// Whether `a` fixes a rank or a size that `b` leaves free.
bool is_narrower(const Ports& a, uint32_t in_a, const Ports& b, uint32_t in_b) {
  const int32_t rank = a.records[in_a].rank;
  if (rank != b.records[in_b].rank) return rank >= 0;
  for (int32_t axis = 0; axis < rank; ++axis) {
    if (a.dims(in_a)[axis] >= 0 && b.dims(in_b)[axis] < 0) return true;
  }
  return false;
}

// Moves to order[index] the port of that name. The search starts where it usually is.
void move_into_place(const Ports& ports, const char* name, uint32_t index, uint32_t* order) {
  const uint32_t count = ports.records.size();
  for (uint32_t step = 0; step < count; ++step) {
    const uint32_t at = index + step < count ? index + step : index + step - count;
    const uint32_t port = order[at];
    if (!is_same_name(ports.name(port), name)) continue;
    order[at] = order[index];
    order[index] = port;
    return;
  }
}

}  // namespace

bool contradicts(const Program& program, const PortRecord& port, int32_t rank,
                 const int64_t* dims) {
  if (port.rank != rank) return port.rank >= 0 && rank >= 0;
  const int64_t* fixed = program[port.dims].begin();
  for (int32_t axis = 0; axis < rank; ++axis) {
    if (fixed[axis] >= 0 && dims[axis] >= 0 && fixed[axis] != dims[axis]) return true;
  }
  return false;
}

bool bind_ports(const Program& declared, const Program& actual, Side side, uint32_t* order,
                Message& difference) {
  const Ports wanted(declared, side);
  const Ports given(actual, side);
  const uint32_t count = given.records.size();
  for (uint32_t i = 0; i < count; ++i) order[i] = i;
  for (uint32_t i = 0; i < count && i < wanted.records.size(); ++i) {
    move_into_place(given, wanted.name(i), i, order);
  }

  const char* noun = side == Side::inputs ? "input" : "output";
  if (count != wanted.records.size()) {
    difference.append("its number of {}s is {}, not {}", {noun, count, wanted.records.size()});
    return false;
  }
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t port = order[i];
    const char* problem = nullptr;
    if (!is_same_name(wanted.name(i), given.name(port))) {
      problem = "it has no {} '{}'";
    } else if (wanted.dtype(i) != given.dtype(port)) {
      problem = "its {} '{}' is {}, not {}";
    } else if (contradicts(declared, wanted.records[i], given.records[port].rank,
                           given.dims(port)) ||
               (side == Side::inputs && is_narrower(given, port, wanted, i))) {
      problem = "its {} '{}' has another shape";
    } else {
      continue;
    }
    difference.append(problem, {noun, wanted.name(i), given.dtype(port), wanted.dtype(i)});
    return false;
  }
  return true;
}

}  // namespace forge::rt

FORGE_END_COLD
