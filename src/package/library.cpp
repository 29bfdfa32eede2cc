#include "package/library.h"

#include <set>

#include "package/c_api.h"

namespace forge::package {
namespace {

builder::ArchiveRequest archive_request(const std::string& name,
                                        const compiler::CompiledModel& model) {
  std::set<std::string> sources;
  for (const compiler::KernelUse& kernel : model.kernels) sources.insert(kernel.source);

  builder::ArchiveRequest request;
  request.name = name;
  request.runtime_sources.assign(sources.begin(), sources.end());
  request.entry = {name + ".c", entry_source(name, model)};
  request.headers = {{name + ".h", generic_header(name)}};
  request.program = model.program;
  request.program_symbol = program_symbol(name);
  return request;
}

}  // namespace

std::vector<Library> build_libraries(const builder::Workspace& workspace,
                                     const std::vector<builder::Profile>& profiles,
                                     const std::string& name,
                                     const compiler::CompiledModel& model) {
  std::vector<builder::ArchiveRequest> requests(profiles.size(), archive_request(name, model));
  for (size_t at = 0; at < profiles.size(); ++at) requests[at].profile = profiles[at];
  const std::vector<builder::Archive> archives = builder::build_archives(workspace, requests);

  std::vector<Library> libraries;
  for (size_t at = 0; at < profiles.size(); ++at) {
    const builder::AuditRules rules = builder::audit_rules(profiles[at], name);
    libraries.push_back({name, profiles[at], archives[at],
                         builder::audit_archive(read_file(archives[at].path), rules)});
  }
  return libraries;
}

}  // namespace forge::package
