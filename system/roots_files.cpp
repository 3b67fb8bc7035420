#include "system/roots_files.h"

#include <sys/stat.h>

#include "model/error.h"

namespace gridgate {
namespace {

using std::filesystem::path;

constexpr int kMostLinks = 40;

bool othersCanWrite(const struct stat& status) {
    return (status.st_mode & (S_IWGRP | S_IWOTH)) != 0;
}

// Follows `rest` from the folder `reached` as the kernel would, and gives the path without links that it comes to.
path checkWay(path reached, const path& rest, const path& name, int& links) {
    for (const path& step : rest) {
        const path next = (reached / step).lexically_normal();
        struct stat status {};
        if (::lstat(next.c_str(), &status) != 0) failWithErrno("read", next.native());
        const bool isOpenFolder = S_ISDIR(status.st_mode) && othersCanWrite(status) && (status.st_mode & S_ISVTX) == 0;
        if (status.st_uid != 0 || isOpenFolder || links > kMostLinks) {
            fail(ErrorKind::Invalid,
                 "{} could be replaced by way of {}, which must be root's and writable by nobody else", name.native(),
                 next.native());
        }
        reached = S_ISLNK(status.st_mode) ? checkWay(reached, read_symlink(next), name, ++links) : next;
    }
    return reached;
}

}  // namespace

void checkOnlyRootCanChange(const Descriptor& file, const path& name) {
    const struct stat status = file.status();
    if (!S_ISREG(status.st_mode) || status.st_uid != 0 || othersCanWrite(status))
        fail(ErrorKind::Invalid, "{} must be a file of root's that nobody else can write", name.native());
    int links = 0;
    struct stat named {};
    ::stat(checkWay("/", absolute(name), name, links).c_str(), &named);
    if (named.st_dev != status.st_dev || named.st_ino != status.st_ino)
        fail(ErrorKind::Invalid, "{} was replaced while it was being read", name.native());
}

void makeOpenFolder(const path& folder) {
    if (std::error_code ignored; exists(folder, ignored)) return;
    if (folder.has_relative_path()) makeOpenFolder(folder.parent_path());
    if ((::mkdir(folder.c_str(), 0755) != 0 && errno != EEXIST) || ::chmod(folder.c_str(), 0755) != 0)
        failWithErrno("make the folder", folder.native());
}

}  // namespace gridgate
