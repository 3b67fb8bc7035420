#include "transfer/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>

#include <clocale>

#include "model/error.h"

namespace gridgate::transfer {
namespace {

class Unpacker {
public:
    Unpacker(const ConfinedPath& place, Bytes most)
        : place_(place), most_(most), file_(confined::open(place, O_RDONLY)) {
        for (const auto support :
             {archive_read_support_format_tar, archive_read_support_format_zip, archive_read_support_filter_gzip,
              archive_read_support_filter_bzip2, archive_read_support_filter_xz, archive_read_support_filter_zstd})
            support(reader_.get());
        checked(archive_read_open_fd(reader_.get(), file_.get(), buffer_.size()));
    }

    void run() {
        constexpr int64_t kCostOfAnEntry = 4 * kKiB;
        for (archive_entry* entry = nullptr; checked(archive_read_next_header(reader_.get(), &entry)) != ARCHIVE_EOF;) {
            count(kCostOfAnEntry);
            const char* written = archive_entry_pathname(entry);
            const std::filesystem::path name =
                std::filesystem::path(written != nullptr ? written : "").lexically_normal();
            if (name.empty() || name.is_absolute() || *name.begin() == "..")
                fail(ErrorKind::Invalid, "it has \"{}\", which would lie outside its folder", excerpt(name.native()));
            const ConfinedPath target{place_.folder, (place_.relative.parent_path() / name).lexically_normal()};
            if (archive_entry_filetype(entry) == AE_IFDIR) {
                confined::makeFolder(target);
            } else if (archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr &&
                       target.relative != place_.relative) {
                write(target, (archive_entry_perm(entry) & S_IXUSR) != 0);
            } else {
                fail(ErrorKind::Invalid, "it has {}, which is not a plain file or a folder, or has the archive's name",
                     excerpt(name.native()));
            }
        }
    }

private:
    void write(const ConfinedPath& target, bool isExecutable) {
        const std::string& name = target.relative.native();
        const Descriptor file = confined::open(target, O_WRONLY | O_CREAT | O_TRUNC);
        while (const int64_t size = checked(archive_read_data(reader_.get(), buffer_.data(), buffer_.size()))) {
            count(size);
            file.write({buffer_.data(), static_cast<size_t>(size)}, name);
        }
        if (isExecutable && ::fchmod(file.get(), 0700) != 0) failOnFile("write", name);
        file.flush(name);
    }

    void count(int64_t bytes) {
        if ((written_ += bytes) > most_.count)
            fail(ErrorKind::TooLarge, "its files come to more than {} (staging.max_size)", readable(most_));
    }

    int64_t checked(int64_t result) const {
        if (result >= 0) return result;
        const char* words = archive_error_string(reader_.get());
        fail(archive_errno(reader_.get()) == EIO || archive_errno(reader_.get()) == ESTALE ? ErrorKind::Unavailable
                                                                                           : ErrorKind::Invalid,
             "it cannot be read as a tar or zip archive: {}", excerpt(words != nullptr ? words : "", 200));
    }

    const ConfinedPath& place_;
    const Bytes most_;
    const Descriptor file_;
    const std::unique_ptr<archive, int (*)(archive*)> reader_{archive_read_new(), archive_read_free};
    std::string buffer_ = std::string(256 * kKiB, '\0');
    int64_t written_ = 0;
};

}  // namespace

void unpack(const ConfinedPath& place, Bytes most) {
    std::setlocale(LC_CTYPE, "C.UTF-8");  // the library gives names in the locale's encoding
    Unpacker(place, most).run();
}

}  // namespace gridgate::transfer
