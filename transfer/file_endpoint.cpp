// file: URLs. libcurl would follow links past the allow list, wait at a named pipe, and not say why it failed.
#include <fcntl.h>
#include <linux/openat2.h>

#include "model/error.h"
#include "system/confined.h"
#include "transfer/endpoint.h"

namespace gridgate::transfer {
namespace {

namespace fs = std::filesystem;

class FileEndpoint : public Endpoint {
public:
    FileEndpoint(const fs::path& path, const Policy& policy) {
        std::error_code code;
        path_ = fs::weakly_canonical(path, code);
        errno = code.value();
        if (code) failOnFile("reach", path);
        checkAllowed(path_, policy);
    }

    std::optional<int64_t> size() override {
        std::error_code absent;
        const auto bytes = static_cast<int64_t>(fs::file_size(path_, absent));
        return absent ? std::nullopt : std::optional(bytes);
    }

    // A link counts as the file that it leads to, which is checked when it is read.
    std::optional<std::vector<FileEntry>> list() override {
        std::error_code code;
        if (!fs::is_directory(path_, code)) return std::nullopt;
        std::vector<FileEntry> entries = confined::list({path_, ""});
        for (FileEntry& entry : entries) {
            if (entry.type == FileType::other && fs::is_regular_file(path_ / entry.name, code))
                entry.type = FileType::file;
        }
        return entries;
    }

    void read(int64_t offset, const Receiver& receive) override {
        const Descriptor file = open(O_RDONLY);
        const Version whole{file.status().st_size, file.status().st_mtime};
        file.forEachBlock(offset, whole.size, "the file", [&](std::string_view bytes) { receive(whole, bytes); });
    }

    void write(const Descriptor& file, int64_t offset, int64_t end, CreationFlag creation) override {
        std::error_code ignored;  // opening the file gives the cause
        fs::create_directories(path_.parent_path(), ignored);
        const Descriptor target =
            open(O_WRONLY | O_CREAT | O_APPEND | (creation == CreationFlag::dontOverwrite ? O_EXCL : 0));
        const auto identity = [](const Descriptor& each) {
            return std::pair(each.status().st_dev, each.status().st_ino);
        };
        if (identity(target) == identity(file)) fail(ErrorKind::Invalid, "that is the file itself");
        if (creation == CreationFlag::overwrite) target.resize(0, "the target");
        file.forEachBlock(offset, end, "the file", [&](std::string_view bytes) { target.write(bytes, "the target"); });
        target.flush("the target");
    }

private:
    // No link can be slipped in after the check.
    Descriptor open(int flags) const {
        Descriptor file = openResolving(AT_FDCWD, path_, flags, RESOLVE_NO_SYMLINKS, 0666);
        if (!file) failOnFile("open", "it");
        if (!S_ISREG(file.status().st_mode)) fail(ErrorKind::Invalid, "it is not a regular file");
        return file;
    }

    fs::path path_;
};

}  // namespace

std::unique_ptr<Endpoint> fileEndpoint(const ParsedUrl& url, const Policy& policy) {
    return std::make_unique<FileEndpoint>(url.path, policy);
}

}  // namespace gridgate::transfer
