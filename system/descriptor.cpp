#include "system/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>

#include "model/error.h"
#include "model/size.h"

namespace gridgate {

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
}

Descriptor::~Descriptor() {
    if (number_ >= 0) ::close(number_);
}

bool Descriptor::becomesReadable(Milliseconds within) const {
    pollfd wanted{number_, POLLIN, 0};
    const auto timeout = std::min<int64_t>(within.count(), std::numeric_limits<int>::max());
    return ::poll(&wanted, 1, static_cast<int>(timeout)) > 0;
}

std::string Descriptor::readToEnd(std::string_view name) const {
    std::string bytes;
    std::array<char, 16384> buffer;
    while (const ssize_t count = TEMP_FAILURE_RETRY(::read(number_, buffer.data(), buffer.size()))) {
        if (count < 0) failWithErrno("read", name);
        bytes.append(buffer.data(), count);
    }
    return bytes;
}

void Descriptor::write(std::string_view bytes, std::string_view name) const {
    while (!bytes.empty()) {
        const ssize_t count = TEMP_FAILURE_RETRY(::write(number_, bytes.data(), bytes.size()));
        if (count < 0) failWithErrno("write", name);
        bytes.remove_prefix(count);
    }
}

struct stat Descriptor::status() const {
    struct stat status {};
    ::fstat(number_, &status);
    return status;
}

void Descriptor::flush(std::string_view name) const {
    if (::fsync(number_) != 0) failWithErrno("write", name);
}

void Descriptor::close(std::string_view name) {
    if (::close(std::exchange(number_, -1)) != 0) failWithErrno("write", name);
}

void Descriptor::resize(int64_t size, std::string_view name) const {
    if (::ftruncate(number_, size) != 0 || ::lseek(number_, size, SEEK_SET) != size) failWithErrno("write", name);
}

void Descriptor::forEachBlock(int64_t offset, int64_t end, std::string_view name,
                              const std::function<void(std::string_view)>& visit) const {
    std::string block(std::clamp<int64_t>(end - offset, 0, 128 * kKiB), '\0');
    while (offset < end) {
        const ssize_t count =
            TEMP_FAILURE_RETRY(::pread(number_, block.data(), std::min(end - offset, std::ssize(block)), offset));
        if (count < 0) failWithErrno("read", name);
        if (count == 0) fail(ErrorKind::Unavailable, "{} became shorter while it was being read", name);
        visit({block.data(), static_cast<size_t>(count)});
        offset += count;
    }
}

bool Descriptor::holds(int64_t offset, std::string_view bytes, std::string_view name) const {
    std::string there;
    forEachBlock(offset, std::min(offset + std::ssize(bytes), status().st_size), name,
                 [&](std::string_view block) { there += block; });
    return there == bytes;
}

std::optional<std::string> readFileIfAny(const std::filesystem::path& path) {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file && errno == ENOENT) return std::nullopt;
    if (!file) failWithErrno("read", path.native());
    return file.readToEnd(path.native());
}

std::string readFile(const std::filesystem::path& path) {
    std::optional<std::string> bytes = readFileIfAny(path);
    if (!bytes) fail(ErrorKind::NotFound, "cannot read {}: there is no such file", path.native());
    return std::move(*bytes);
}

void failWithErrno(std::string_view action, std::string_view object) {
    const std::error_code code(errno, std::generic_category());
    fail(ErrorKind::Unavailable, "cannot {} {}: {}", action, object, code.message());
}

}  // namespace gridgate
