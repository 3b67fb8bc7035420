// A folder of a job's as a tar archive, which is made piece by piece while it is sent. For one thread at a time.
//
// It has the regular files and the folders, under their names within the folder that was asked for. A link to a file in
// the job's folder is stored as that file. Anything else, and anything that its owner cannot read, is named in a last
// entry, kOmissionsFile.
#pragma once

#include <deque>

#include "system/user_file.h"

struct archive;  // NOLINT(readability-identifier-naming): the library's name

namespace gridgate::api {

constexpr const char* kOmissionsFile = ".gridgate-omitted";

class Archive {
public:
    // Throws Error if the folder cannot be listed.
    Archive(UserAccess& owner, ConfinedPath folder);
    Archive(const Archive&) = delete;
    ~Archive();

    // The next bytes, or nothing at the end. Throws Error if the share fails, or if a file is replaced or cut short
    // while it is read. The archive cannot be completed then.
    std::optional<std::string> next();

private:
    struct Output {
        std::string made;
        bool isWanted = true;
    };

    void addEntriesOf(const Path& folder);
    void beginEntry(const FileEntry& entry);
    void writeHeader(const FileEntry& entry);
    void write(std::string_view bytes);
    void finish();
    void check(int64_t result) const;

    UserAccess& owner_;
    const ConfinedPath root_;
    Output output_;  // the library writes here, even while it is freed
    const std::unique_ptr<archive, int (*)(archive*)> writer_;
    std::deque<FileEntry> left_;  // each named by its path within the root
    UserFile file_;               // that is being read
    int64_t offset_ = 0;
    std::string omissions_;
    Time latest_{};
    bool isFinished_ = false;
};

}  // namespace gridgate::api
