#pragma once

#include "runtime/session.h"

// The places that a session's Program may come from. Each is a forge_session::Open.
namespace forge::rt {

using Request = forge_session::Request;

Status open_linked(forge_session& session, const Request& request);
// In place if the bytes are aligned, and else from a copy.
Status open_memory(forge_session& session, const Request& request);
// The source is a path.
Status open_file(forge_session& session, const Request& request);

}  // namespace forge::rt
