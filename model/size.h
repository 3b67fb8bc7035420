// An amount of memory or disk.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

namespace gridgate {

constexpr int64_t kKiB = 1024;
constexpr int64_t kMiB = 1024 * kKiB;
constexpr int64_t kGiB = 1024 * kMiB;

constexpr int64_t divideRoundingUp(int64_t amount, int64_t divisor) {
    return amount / divisor + (amount % divisor > 0 ? 1 : 0);
}

struct Bytes {
    int64_t count = 0;

    // In whole units, rounded up.
    int64_t in(int64_t unit) const { return divideRoundingUp(count, unit); }

    auto operator<=>(const Bytes&) const = default;
};

// The least size that a request will accept.
struct MinimumSize {
    Bytes bound;
    bool exclusive = false;

    Bytes least() const { return {bound.count + (exclusive ? 1 : 0)}; }

    bool operator==(const MinimumSize&) const = default;
};

// "512", "1.5G", "8GiB" or "500 MB". K, M, G, T and P count in 1024s, except when followed by a bare B.
std::optional<Bytes> parseSize(std::string_view text);

// "1.5 GiB"
std::string readable(Bytes size);

}  // namespace gridgate
