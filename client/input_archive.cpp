#include "client/input_archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <unistd.h>

#include "model/error.h"
#include "system/confined.h"

namespace gridgate::client {

Descriptor archiveOf(const std::map<std::string, std::filesystem::path>& files) {
    std::string name = std::filesystem::temp_directory_path() / "gridgate-XXXXXX";
    Descriptor temporary(::mkostemp(name.data(), O_CLOEXEC));
    if (!temporary || ::unlink(name.c_str()) != 0) failOnFile("make", name);

    const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
    const auto check = [&](int64_t result) {
        if (result < 0)
            fail(ErrorKind::Invalid, "cannot gather the inputs in {}: {}", name, archive_error_string(writer.get()));
    };
    check(archive_write_set_format_gnutar(writer.get()));  // it takes a name's bytes as they are
    check(archive_write_open_fd(writer.get(), temporary.get()));
    for (const auto& [inside, path] : files) {
        const Descriptor file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
        if (!file) failOnFile("read", path);
        const struct stat status = file.status();
        const int64_t size = S_ISDIR(status.st_mode) ? 0 : status.st_size;
        const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
        archive_entry_set_pathname(entry.get(), inside.c_str());
        archive_entry_set_mode(entry.get(), status.st_mode);
        archive_entry_set_size(entry.get(), size);
        check(archive_write_header(writer.get(), entry.get()));
        file.forEachBlock(0, size, path.native(), [&](std::string_view bytes) {
            check(archive_write_data(writer.get(), bytes.data(), bytes.size()));
        });
    }
    check(archive_write_close(writer.get()));
    return temporary;
}

}  // namespace gridgate::client
