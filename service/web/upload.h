// Writes the body of a PUT to a file, which appears only when it is whole. Failures are thrown as Error.
#pragma once

#include "service/http/message.h"
#include "system/system.h"

namespace gridgate {

enum class UploadResult { Whole, Piece, Gap };

UploadResult receiveUpload(Actor& owner, const ConfinedPath& path, const http::Request& request, Bytes largest);

}  // namespace gridgate
