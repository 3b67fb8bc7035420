// What a listing says of one name in a job's folder.
#pragma once

#include "model/names.h"
#include "model/size.h"
#include "model/time.h"

namespace gridgate {

// The archive in which the client sends a job's many small inputs. It stays for reruns, and listings leave it out.
constexpr std::string_view kInputArchive = ".gridgate-inputs.tar";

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

// What is known of a regular file at one moment.
struct FileFacts {
    int64_t size = 0;
    std::string identity{};  // changes when another file takes its name
    std::string version{};   // changes with its content too

    static void members(auto& self, auto&& visit) {
        visit("Size", self.size);
        visit("Identity", self.identity);
        visit("Version", self.version);
    }
};

struct DiskSpace {
    Bytes free{};
    Bytes total{};

    static void members(auto& self, auto&& visit) {
        visit("Free", self.free);
        visit("Total", self.total);
    }
};

struct FolderListing {
    std::vector<FileEntry> files{};

    static void members(auto& self, auto&& visit) { visit("Files", self.files); }
};

// A run of bytes in a file of `whole` bytes.
struct FilePiece {
    int64_t first = 0;
    int64_t end = 0;  // one past its last byte
    int64_t whole = 0;

    bool operator==(const FilePiece&) const = default;
};

}  // namespace gridgate
