#pragma once

#include <string>

#include "compiler/compile.h"
#include "package/template.h"

// The C text of a library called `name`.
namespace forge::package {

// What every template may use: the name, forge's version and the API's constants.
TemplateData api_data(const std::string& name);

// With this model's inputs and outputs.
TemplateData model_data(const std::string& name, const compiler::CompiledModel& model);
std::string public_header(const std::string& name, const compiler::CompiledModel& model);
std::string example_program(const std::string& name, const compiler::CompiledModel& model,
                            const std::string& function = "main");

// The header without them, for code that is compiled once for many models.
std::string generic_header(const std::string& name);
std::string entry_source(const std::string& name, const compiler::CompiledModel& model);

// The array that holds the Program.
std::string program_symbol(const std::string& name);

}  // namespace forge::package
