// One upload to a job's folder, whole or a piece of it. The bytes go into a hidden draft, and the file appears under
// its name only when it is whole. For one thread at a time. Failures are thrown as Error.
#pragma once

#include <variant>

#include "system/user_file.h"

namespace gridgate::api {

struct UploadRequest {
    std::string path;  // relative to the job's work folder
    bool isExecutable = false;
    std::optional<int64_t> size{};     // of a whole file, if it is known beforehand
    std::optional<FilePiece> piece{};  // pieces must come in order, and may be repeated
};

enum class UploadResult {
    Whole,  // the file is there now
    Piece,  // more is to come
    Gap,    // nothing was written, since earlier pieces are missing
};

class Upload {
public:
    // Gives null for a piece that would leave a gap. `onWhole` is called once the file has appeared.
    static std::unique_ptr<Upload> begin(UserAccess& owner, const Path& folder, const UploadRequest& request,
                                         Bytes largest, std::function<void()> onWhole);

    // A whole file that was not finished is discarded. Pieces are kept, so that the client can go on later.
    virtual ~Upload() = default;

    // Throws if the file grows larger than staging.max_size, or the piece longer than it was said to be.
    virtual void add(std::string_view bytes) = 0;

    // Call it once, after the last bytes.
    virtual UploadResult finish() = 0;
};

}  // namespace gridgate::api
