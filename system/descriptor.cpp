#include "system/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>

#include "model/error.h"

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
