// A response's body. It is made of shared pieces, so that a long text which many clients get is copied, compressed
// and hashed once, whatever is put around it. Threads may share a piece.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace gridgate::http {

class Piece {
public:
    struct Deflated {
        std::string blocks;  // they refer to nothing before them and end on a byte, so pieces can follow each other
        uint32_t checksum = 0;
    };

    explicit Piece(std::string text) : text_(std::move(text)) {}

    const std::string& text() const { return text_; }
    const Deflated& deflated() const;
    size_t hash() const;

private:
    std::string text_;
    mutable std::once_flag deflating_;
    mutable Deflated deflated_;
    mutable std::once_flag hashing_;
    mutable size_t hash_ = 0;
};

using SharedPiece = std::shared_ptr<const Piece>;

class Body {
public:
    Body() = default;
    Body(std::string text) { add(std::move(text)); }
    Body(const SharedPiece& piece) { add(piece); }

    Body& add(std::string text) { return add(std::make_shared<const Piece>(std::move(text))); }
    Body& add(const SharedPiece& piece);

    void frame(std::string before, std::string after);

    size_t size() const;
    size_t unsharedSize() const;  // of the pieces that only this body holds
    const std::vector<std::string_view>& parts() const { return parts_; }

    Body gzipped() const;
    bool isGzipped() const { return gzipped_; }

private:
    std::vector<SharedPiece> pieces_;
    std::vector<std::string_view> parts_;  // into the pieces
    bool gzipped_ = false;
};

}  // namespace gridgate::http
