// The headers that name a part of a file.
#pragma once

#include <optional>
#include <string_view>

#include "model/file_entry.h"
#include "service/http/message.h"

namespace gridgate::http {

// Nothing unless it is one range of bytes. The piece is empty if the file has none of them.
std::optional<FilePiece> parseRange(std::string_view header, int64_t size);

// Nothing unless it is a piece that lies inside a file of a known size.
std::optional<FilePiece> parseContentRange(std::string_view header);

// Nothing if the request's body is a whole file. Throws an Invalid Error for headers that an upload cannot have.
std::optional<FilePiece> pieceUploadedBy(const Request& request);

}  // namespace gridgate::http
