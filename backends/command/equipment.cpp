#include "backends/command/equipment.h"

#include <cmath>

namespace gridgate {

Strings featuresAmong(Strings names, bool (*isNodeProperty)(std::string_view)) {
    std::erase_if(names, [&](const std::string& name) { return !isNodeProperty(name); });
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
}

bool countsGpus(std::string_view resource) {
    return isAmong(lowerCase(resource), Strings{"gpu", "gpus", "ngpus"});
}

std::vector<GpuUse> gpusCountedAs(std::optional<double> total, std::optional<double> used) {
    // A site may share a GPU out in fractions. One that is partly taken is not free.
    const auto whole = [](std::optional<double> amount) -> std::optional<int64_t> {
        if (amount && *amount >= 0 && *amount <= UINT32_MAX) return std::llround(std::ceil(*amount));
        return std::nullopt;
    };
    if (whole(total).value_or(0) == 0) return {};
    return {{.total = whole(total), .used = whole(used)}};
}

}  // namespace gridgate
