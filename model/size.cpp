#include "model/size.h"

#include <fmt/core.h>

#include <cmath>

#include "model/text.h"

namespace gridgate {

std::optional<Bytes> parseSize(std::string_view text) {
    text = trim(text);
    const size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
    std::optional<double> amount = parseNumber<double>(text.substr(0, digits));
    const std::string unit = lowerCase(trim(text.substr(digits)));
    if (!amount) return std::nullopt;
    if (!unit.empty() && unit != "b") {
        const size_t prefix = std::string_view("kmgtp").find(unit[0]);
        const std::string rest = unit.substr(1);
        if (prefix == std::string_view::npos || !(rest.empty() || rest == "ib" || rest == "b")) return std::nullopt;
        *amount *= std::pow(rest == "b" ? 1000 : 1024, prefix + 1);
    }
    if (*amount > 0x1p62) return std::nullopt;
    return Bytes{static_cast<int64_t>(std::ceil(*amount))};
}

std::string readable(Bytes size) {
    if (size.count < kKiB) return fmt::format("{} B", size.count);
    auto amount = static_cast<double>(size.count) / kKiB;
    const char* prefix = "KMGTPE";
    for (; amount >= 1024; ++prefix) amount /= 1024;
    return fmt::format("{:g} {}iB", std::round(amount * 10) / 10, *prefix);
}

}  // namespace gridgate
