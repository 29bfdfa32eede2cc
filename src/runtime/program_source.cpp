#include "runtime/program_source.h"

#include <cstring>

#include "runtime/platform/cold.h"
#include "runtime/program_check.h"

FORGE_BEGIN_COLD

namespace forge::rt {
namespace {

Status require_source(Resources& resources, const Request& request) {
  if (request.source != nullptr) return Status::ok;
  return resources.fail(Status::invalid_argument, "the argument for the Program is NULL");
}

Status load_checked(forge_session& session, const Request& request, const void* bytes,
                    size_t size) {
  FORGE_TRY(check_program(session.resources(), bytes, size));
  return session.open(bytes, forge_session::Origin::stored, request.options->model);
}

}  // namespace

Status open_linked(forge_session& session, const Request& request) {
  return session.open(request.library->program, forge_session::Origin::linked,
                      request.options->model);
}

Status open_memory(forge_session& session, const Request& request) {
  FORGE_TRY(require_source(session.resources(), request));
  const void* bytes = request.source;
  if (reinterpret_cast<uintptr_t>(bytes) % kAlignment != 0) {
    Buffer*& copy = session.program_copy();
    FORGE_TRY(session.resources().allocate_zeros(static_cast<Dim>(request.source_bytes), copy));
    bytes = std::memcpy(copy->data(), bytes, request.source_bytes);
  }
  return load_checked(session, request, bytes, request.source_bytes);
}

Status open_file(forge_session& session, const Request& request) {
  Resources& resources = session.resources();
  FORGE_TRY(require_source(resources, request));
  const auto* path = static_cast<const char*>(request.source);
  MappedFile& file = session.file();
  const Status status = file.open(path, resources.memory);
  if (status != Status::ok) return resources.fail(status, "cannot read '{}'", {path});
  return load_checked(session, request, file.data(), file.size());
}

}  // namespace forge::rt

FORGE_END_COLD
