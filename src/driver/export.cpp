#include "driver/export.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/emit/spare_kernels.h"
#include "compiler/emit/update_interface.h"
#include "driver/compile_library.h"
#include "driver/custom_ops.h"
#include "driver/precision_report.h"
#include "graph/tensor_name.h"
#include "package/manifest.h"
#include "support/log.h"
#include "support/scratch.h"

namespace forge::driver {
namespace {

void add_missing_kernels(const package::ShippedLibrary& library, compiler::Goal goal,
                         const compiler::CompiledModel& model, std::vector<Problem>& problems) {
  Words missing;
  for (const compiler::KernelUse& kernel : model.kernels) {
    if (!contains(library.kernels, kernel.name)) missing.push_back(kernel.name);
  }
  if (missing.empty()) return;
  std::string hint = "the next release of the app can have them: --extra-ops " + join(missing, ",");
  if (library.goal == compiler::Goal::size && goal != compiler::Goal::size) {
    hint = "try --optimize size, or else " + hint;
  }
  problems.push_back({"it has no kernel for " + join(missing, ", "), hint});
}

// An app may have compiled the header's labels in, and a session does not compare them.
const compiler::Port* relabelled_output(const compiler::Interface& declared,
                                        const compiler::Interface& update) {
  for (const compiler::Port& before : declared.outputs) {
    for (const compiler::Port& after : update.outputs) {
      const bool both_have = !before.labels.empty() && !after.labels.empty();
      if (both_have && is_same_tensor(before.name, after.name) && before.labels != after.labels) {
        return &before;
      }
    }
  }
  return nullptr;
}

// The app's code was written for what its header says.
void add_other_interfaces(const package::ShippedLibrary& library,
                          const compiler::CompiledModel& update, std::vector<Problem>& problems) {
  constexpr const char* kOrAny = "; if the app takes any inputs and outputs, pass --any-interface";
  for (const compiler::Interface& declared : library.models) {
    const compiler::Interface* model = compiler::counterpart(declared, update.models);
    if (model == nullptr) {
      problems.push_back(
          {fmt::format("it has a model '{}', and this Program has none", declared.name),
           std::string("export all the models of its forge.yaml") + kOrAny});
    } else if (!compiler::has_interface(*model, declared)) {
      problems.push_back(
          {fmt::format("the app was built for {}, and this is {}",
                       package::interface_text(declared), package::interface_text(*model)),
           std::string("give the model those names, types, shapes and scales") + kOrAny});
    } else if (const compiler::Port* output = relabelled_output(declared, *model)) {
      problems.push_back({fmt::format("the app was built with other labels for '{}'", output->name),
                          std::string("keep the classes and their order") + kOrAny});
    }
  }
}

const compiler::Interface* fitting_counterpart(const compiler::Interface& declared,
                                               const compiler::CompiledModel& update) {
  const compiler::Interface* model = compiler::counterpart(declared, update.models);
  return model != nullptr && compiler::has_interface(*model, declared) ? model : nullptr;
}

// For the libraries that bind an update by position.
void order_for_libraries(const std::vector<fs::path>& manifests, compiler::CompiledModel& update) {
  for (const fs::path& manifest : manifests) {
    const package::ShippedLibrary library = package::read_manifest(manifest);
    if (library.binds_by_name) continue;
    for (const compiler::Interface& declared : library.models) {
      if (fitting_counterpart(declared, update) != nullptr) compiler::order_ports(update, declared);
    }
  }
}

void add_other_orders(const package::ShippedLibrary& library, const compiler::CompiledModel& update,
                      std::vector<Problem>& problems) {
  for (const compiler::Interface& declared : library.models) {
    const compiler::Interface* model = fitting_counterpart(declared, update);
    if (model == nullptr) continue;
    if (!compiler::has_same_order(*model, declared)) {
      problems.push_back({"it takes inputs and outputs by position, and these are in another order",
                          "export with --out and this --for alone, which gives them its order"});
    }
    if (&declared == library.models.data() && model != update.models.data()) {
      problems.push_back({"it takes the first model for its default",
                          fmt::format("put '{}' first in forge.yaml", declared.name)});
    }
  }
}

std::vector<Problem> incompatibilities(const fs::path& manifest, const ExportRequest& request,
                                       const compiler::CompiledModel& model) {
  const package::ShippedLibrary library = package::read_manifest(manifest);
  std::vector<Problem> problems;
  if (library.program_version != rt::kProgramVersion) {
    problems.push_back({fmt::format("it reads Programs of version {}, and this forge writes {}",
                                    library.program_version, rt::kProgramVersion),
                        "export with the forge_version that the manifest names"});
  }
  if (library.takes_images && !model.takes_images) {
    problems.push_back({"the app may set images, and this Program has no settings for them",
                        "pass --with image-input, and the model's --image-mean and the like"});
  }
  add_missing_kernels(library, request.library.models[0].goal, model, problems);
  if (!request.any_interface) add_other_interfaces(library, model, problems);
  if (!library.binds_by_name) add_other_orders(library, model, problems);
  for (Problem& problem : problems) {
    problem.message.insert(
        0, fmt::format("{}: {} cannot run this model: ", manifest.string(), library.name));
  }
  return problems;
}

// A Program runs without bands too, in more memory.
bool all_run_bands(const std::vector<fs::path>& manifests) {
  return std::ranges::all_of(manifests, [](const fs::path& manifest) {
    return contains(package::read_manifest(manifest).kernels, std::string("Bands.any"));
  });
}

bool needs_older_kernels(const std::vector<fs::path>& manifests,
                         const std::vector<compiler::KernelUse>& kernels) {
  return std::ranges::any_of(manifests, [&](const fs::path& manifest) {
    const package::ShippedLibrary library = package::read_manifest(manifest);
    return std::ranges::any_of(kernels, [&](const compiler::KernelUse& kernel) {
      return compiler::has_older_form(kernel) && !contains(library.kernels, kernel.name);
    });
  });
}

void write_program(const fs::path& path, const std::string& bytes) {
  const std::string_view magic(rt::kProgramMagic, sizeof rt::kProgramMagic);
  if (fs::is_directory(path) ||
      (fs::exists(path) && !fs::is_empty(path) && !read_file(path).starts_with(magic))) {
    throw Error(Fault::usage,
                fmt::format("refusing to overwrite {}: not a .program file", path.string()),
                "name another file with --out");
  }
  replace_file(path, bytes);
}

}  // namespace

ExportReport export_program(const ExportRequest& request) {
  LibrarySpec library = request.library;
  library.graphdef_loader = false;  // a project may ask for it, but it is part of a library alone
  if (!all_run_bands(request.manifests)) {
    for (ModelSpec& model : library.models) model.band_rows = 0;
  }
  load_custom_ops(request.build, library);
  Compilation result = compile_library(library);
  if (needs_older_kernels(request.manifests, result.needed_kernels)) {
    log::info(
        "compiling again without the library's missing kernels, which may cost speed or memory");
    for (ModelSpec& model : library.models) model.uses_older_kernels = true;
    result = compile_library(library);
  }
  check_accuracy(library, result.accuracy);
  compiler::CompiledModel& update = result.compiled;
  update.kernels = result.needed_kernels;
  if (!request.out.empty()) order_for_libraries(request.manifests, update);

  std::vector<Problem> problems;
  for (const fs::path& manifest : request.manifests) {
    append(problems, incompatibilities(manifest, request, update));
  }
  if (!problems.empty()) throw Error(Fault::model, std::move(problems));
  if (!request.out.empty()) write_program(request.out, update.program);

  ExportReport report = {library_report(library.name, update, result.accuracy),
                         update.program.size()};
  for (const compiler::KernelUse& kernel : update.kernels) report.kernels.push_back(kernel.name);
  return report;
}

}  // namespace forge::driver
