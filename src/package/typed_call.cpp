#include "package/typed_call.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <set>

#include "graph/tensor_name.h"
#include "package/names.h"

namespace forge::package {
namespace {

// "inputImage" gives input_image.
std::string words_of(std::string_view name) {
  std::string spaced;
  unsigned char last = 0;
  for (const unsigned char c : without_output_zero(name)) {
    if (std::isupper(c) != 0 && std::islower(last) != 0) spaced += '_';
    spaced += static_cast<char>(last = c);
  }
  return snake_case(spaced);
}

std::string in_case(const std::string& words, Spelling::Case style) {
  if (style == Spelling::Case::snake) return words;
  return words[0] + pascal_case(words).substr(1);
}

// Names are compared as PascalCase has them, as a template may use that form too.
std::string unused_name(const std::string& wanted, const Words& reserved, Words& taken) {
  std::string name = wanted;
  for (int number = 2; contains(taken, pascal_case(name)); ++number) {
    name = fmt::format("{}_{}", wanted, number);
  }
  taken.push_back(pascal_case(name));
  return contains(reserved, name) ? name + '_' : name;
}

void add_shape(const compiler::Port& port, TemplateData& item) {
  std::vector<Dim> dims;
  std::vector<size_t> free_axes;
  Dim count = 1;
  for (const Dim dim : port.shape.value_or(Shape())) {
    if (rt::is_known(dim)) {
      count = rt::dim_product(count, dim);
    } else {
      free_axes.push_back(dims.size());
    }
    dims.push_back(rt::is_known(dim) ? dim : -1);
  }
  item.text["rank"] = std::to_string(port.shape ? port.shape->rank : -1);
  item.text["dims"] = fmt::to_string(fmt::join(dims, ", "));
  item.text["count"] = std::to_string(count);
  const bool is_fixed = port.shape && free_axes.empty();
  const bool has_one_free = free_axes.size() == 1 && count != 0;
  if (has_one_free) item.text["free_axis"] = std::to_string(free_axes[0]);
  item.set_flag("fixed", is_fixed);
  item.set_flag("one_free", has_one_free);
  item.set_flag("any_shape", !is_fixed && !has_one_free);
}

std::vector<TemplateData> typed_ports(const std::vector<compiler::Port>& ports,
                                      std::string_view side, const Spelling& spelling) {
  const Words identifiers = port_identifiers(ports, side, spelling);
  std::vector<TemplateData> items(ports.size());
  for (size_t i = 0; i < ports.size(); ++i) {
    const compiler::Port& port = ports[i];
    const std::string dtype = rt::dtype_name(port.dtype);
    TemplateData& item = items[i];
    item.text = {{"id", identifiers[i]},
                 {"Id", pascal_case(identifiers[i]) + (identifiers[i].ends_with('_') ? "_" : "")},
                 {"index", std::to_string(i)},
                 {"dtype", dtype},
                 {"description", port_for_comment(port)},
                 {"separator", i + 1 < ports.size() ? ", " : ""}};
    add_shape(port, item);
    item.set_flag("is_" + dtype, true);
    item.set_flag("image", port.takes_images);
    item.set_flag("labels", !port.labels.empty());
  }
  return items;
}

}  // namespace

Words port_identifiers(const std::vector<compiler::Port>& ports, std::string_view side,
                       const Spelling& spelling) {
  Words identifiers;
  Words taken;
  for (const compiler::Port& port : ports) {
    std::string words = words_of(port.name);
    if (words.empty()) words = std::to_string(identifiers.size());
    if (std::isdigit(words[0]) != 0) words = fmt::format("{}_{}", side, words);
    identifiers.push_back(
        unused_name(in_case(words, spelling.members), spelling.reserved_members, taken));
  }
  return identifiers;
}

std::optional<size_t> classified_output(const compiler::Interface& model) {
  const auto found = std::ranges::find_if(model.outputs, &compiler::Port::scores_labels);
  return found != model.outputs.end() ? std::optional(found - model.outputs.begin()) : std::nullopt;
}

std::vector<TemplateData> typed_calls(const std::string& name, const compiler::CompiledModel& model,
                                      const Spelling& spelling) {
  Words names(model.models.size());
  std::ranges::transform(model.models, names.begin(), &compiler::Interface::name);
  const Words suffixes = macro_suffixes(names);

  std::vector<TemplateData> calls(names.size());
  Words taken;
  for (size_t i = 0; i < names.size(); ++i) {
    const compiler::Interface& one = model.models[i];
    TemplateData& call = calls[i];
    call.text["class"] = unused_name(pascal_case(one.name.empty() ? name : one.name),
                                     spelling.reserved_classes, taken);
    call.sections["inputs"] = typed_ports(one.inputs, "input", spelling);
    call.sections["outputs"] = typed_ports(one.outputs, "output", spelling);
    call.set_flag("image_inputs", std::ranges::any_of(one.inputs, &compiler::Port::takes_images));
    call.set_flag("classified", false);
    if (const std::optional<size_t> output = classified_output(one)) {
      call.sections["classified"] = {call.sections["outputs"][*output]};
    }
    call.set_flag("named", !one.name.empty());
    call.text["model_name"] = one.name;
    call.text["model_constant"] = upper_case(name + "_model_" + suffixes[i]);
  }
  return calls;
}

void add_string_overloads(TemplateData& call, const std::vector<StringForm>& forms) {
  std::set<Words> signatures;
  for (const StringForm& form : forms) {
    std::vector<TemplateData> inputs = call.sections.at("inputs");
    Words signature;
    for (TemplateData& input : inputs) {
      if (input.text.at("dtype") != "string") continue;
      signature.push_back(input.text.at("rank") == "0" ? form.scalar : form.other);
      input.text["string_type"] = signature.back();
    }
    if (!signature.empty() && signatures.insert(signature).second) {
      call.sections["string_overloads"].emplace_back().sections["inputs"] = std::move(inputs);
    }
  }
}

}  // namespace forge::package
