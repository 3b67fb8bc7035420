// An open file descriptor, closed when its owner goes.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "model/time.h"

namespace gridgate {

class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept;
    ~Descriptor();

    int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

    struct stat status() const;  // all zero if it is not open

    // Whether there is something to read, or an end, within that time.
    bool becomesReadable(Milliseconds within) const;

    // These throw Error, which calls the descriptor `name`.
    std::string readToEnd(std::string_view name) const;
    void write(std::string_view bytes, std::string_view name) const;
    bool holds(int64_t offset, std::string_view bytes, std::string_view name) const;
    void flush(std::string_view name) const;                 // to the disk
    void close(std::string_view name);                       // where a share reports that it is full
    void resize(int64_t size, std::string_view name) const;  // and goes to its end
    void forEachBlock(int64_t offset, int64_t end, std::string_view name,
                      const std::function<void(std::string_view)>& visit) const;  // fails if the file ends sooner

private:
    int number_;
};

// Nothing if there is no such file. Throws Error for any other failure.
std::optional<std::string> readFileIfAny(const std::filesystem::path& path);
std::string readFile(const std::filesystem::path& path);

// Throws an Unavailable Error: "cannot ACTION OBJECT: " and what errno says.
[[noreturn]] void failWithErrno(std::string_view action, std::string_view object);

}  // namespace gridgate
