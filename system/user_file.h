// A regular file in a job's folder, which is read piece by piece with its owner's rights. Failures are thrown as Error.
#pragma once

#include "model/size.h"
#include "system/system.h"

namespace gridgate {

class UserFile {
public:
    static constexpr int64_t kPieceBytes = 256 * kKiB;

    // An empty one.
    UserFile() = default;
    UserFile(UserAccess& owner, ConfinedPath path)
        : owner_(&owner), path_(std::move(path)), facts_(owner.factsInside(path_)) {}

    // As they were at first.
    const FileFacts& facts() const { return facts_; }

    // Fails if the file has been replaced, or no longer reaches that far.
    std::string read(int64_t offset, int64_t size) const {
        return size == 0 ? "" : owner_->readInside(path_, facts_, offset, size);
    }

private:
    UserAccess* owner_ = nullptr;
    ConfinedPath path_;
    FileFacts facts_{};
};

}  // namespace gridgate
