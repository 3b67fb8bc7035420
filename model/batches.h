// Cuts a long list into batches.
#pragma once

#include <algorithm>
#include <vector>

namespace gridgate {

// Calls `use` with each run of up to `size` items, in order. It is not called for an empty list.
template <class T>
void inBatches(const std::vector<T>& all, size_t size, const auto& use) {
    for (auto first = all.begin(); first != all.end();) {
        const auto end = first + std::min<ptrdiff_t>(static_cast<ptrdiff_t>(size), all.end() - first);
        use(std::vector<T>(first, end));
        first = end;
    }
}

}  // namespace gridgate
