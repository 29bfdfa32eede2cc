#include "compiler/emit/update_interface.h"

#include <algorithm>

#include "graph/tensor_name.h"
#include "runtime/program_check.h"

namespace forge::compiler {
namespace {

// An input must take all that the declared one does. An output must not contradict it.
bool fits(const Port& port, const Port& declared, bool is_input) {
  if (!is_same_tensor(port.name, declared.name) || port.dtype != declared.dtype) return false;
  if (port.quantization != declared.quantization) return false;
  if (!port.shape) return true;
  if (!declared.shape) return !is_input;
  return std::ranges::equal(*port.shape, *declared.shape, [&](Dim size, Dim wanted) {
    return !rt::is_known(size) || (rt::is_known(wanted) ? size == wanted : !is_input);
  });
}

bool has_ports(const std::vector<Port>& ports, const std::vector<Port>& declared, bool are_inputs) {
  return ports.size() == declared.size() && std::ranges::all_of(declared, [&](const Port& wanted) {
           return std::ranges::any_of(
               ports, [&](const Port& port) { return fits(port, wanted, are_inputs); });
         });
}

template <typename Element>
Element* elements_in(std::string& program, rt::Slice<Element> slice) {
  return reinterpret_cast<Element*>(program.data() + slice.offset);
}

void order_side(std::vector<Port>& ports, rt::PortRecord* records, uint32_t* values,
                const std::vector<Port>& declared) {
  for (size_t index = 0; index < ports.size(); ++index) {
    for (size_t at = index; at < ports.size(); ++at) {
      if (!is_same_tensor(ports[at].name, declared[index].name)) continue;
      std::swap(ports[index], ports[at]);
      std::swap(records[index], records[at]);
      std::swap(values[index], values[at]);
      break;
    }
  }
}

}  // namespace

const Interface* counterpart(const Interface& declared, const std::vector<Interface>& update) {
  if (declared.name.empty()) return &update.at(0);
  const auto found = std::ranges::find(update, declared.name, &Interface::name);
  return found != update.end() ? &*found : nullptr;
}

bool has_interface(const Interface& model, const Interface& declared) {
  return has_ports(model.inputs, declared.inputs, true) &&
         has_ports(model.outputs, declared.outputs, false);
}

bool has_same_order(const Interface& model, const Interface& declared) {
  return std::ranges::equal(model.inputs, declared.inputs, is_same_tensor, &Port::name,
                            &Port::name) &&
         std::ranges::equal(model.outputs, declared.outputs, is_same_tensor, &Port::name,
                            &Port::name);
}

void order_ports(CompiledModel& update, const Interface& declared) {
  const auto index = counterpart(declared, update.models) - update.models.data();
  std::string& program = update.program;
  auto& header = *reinterpret_cast<rt::ProgramHeader*>(program.data());
  const rt::ModelRecord& record = elements_in(program, header.models)[index];
  Interface& model = update.models[index];
  order_side(model.inputs, elements_in(program, record.inputs),
             elements_in(program, record.main.params), declared.inputs);
  order_side(model.outputs, elements_in(program, record.outputs),
             elements_in(program, record.main.results), declared.outputs);
  header.checksum = rt::program_checksum(header);
}

}  // namespace forge::compiler
