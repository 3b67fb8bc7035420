// A long text that many replies carry. It is compressed and hashed at most once, however many clients get it.
// Threads may share it.
#pragma once

#include <memory>
#include <mutex>
#include <string>

namespace gridgate {

class SharedText {
public:
    struct Deflated {
        // Deflate blocks that refer to nothing before them and end on a byte, so several texts' blocks can be joined.
        std::string blocks;
        uint32_t checksum = 0;  // the CRC-32 of the text
    };

    explicit SharedText(std::string text) : text_(std::move(text)) {}

    const std::string& text() const { return text_; }

    // Each is worked out by the first call.
    const Deflated& deflated() const;
    size_t hash() const;

private:
    std::string text_;
    mutable std::once_flag deflating_;
    mutable Deflated deflated_;
    mutable std::once_flag hashing_;
    mutable size_t hash_ = 0;
};

using SharedTextPtr = std::shared_ptr<const SharedText>;

}  // namespace gridgate
