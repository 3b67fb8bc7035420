// What a listing says of one name in a job's folder.
#pragma once

#include "model/names.h"
#include "model/size.h"
#include "model/time.h"

namespace gridgate {

GRIDGATE_NAMED_ENUM(FileType, file, folder, other)

struct FileEntry {
    std::string name{};
    FileType type = FileType::other;
    Bytes size{};
    Time modified{};
    bool isExecutable = false;
    std::string href{};  // the name's exact bytes, escaped; JSON cannot carry every name

    static void members(auto& self, auto&& visit) {
        visit("Name", self.name);
        visit("Type", self.type);
        visit("Size", self.size);
        visit("Modified", self.modified);
        visit("Executable", self.isExecutable);
        visit("Href", self.href);
    }
};

struct FolderListing {
    std::vector<FileEntry> files{};

    static void members(auto& self, auto&& visit) { visit("Files", self.files); }
};

}  // namespace gridgate
