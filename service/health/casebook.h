// The cases of stuck jobs and failing hosts. A change is stored, with the notices that it causes, before it shows.
// Threads may read it; only one may change it.
#pragma once

#include "service/core/context.h"

namespace gridgate::health {

struct CaseChange {
    Case next;
    std::vector<Notice> notices{};
};

class Casebook {
public:
    explicit Casebook(const Context& context) : context_(context), cases_(context.store.loadCases()) {}

    // A blank one if there is none.
    Case find(const std::string& key) const;

    void save(const std::vector<CaseChange>& changes);
    void closeAllBut(const std::function<bool(const std::string&)>& isOpen);

private:
    const Context& context_;
    mutable std::mutex mutex_;
    Cases cases_;
};

// Writes so few at a time that requests, which share the store's flushes, do not wait for them.
template <class T>
void inChunks(const std::vector<T>& all, const std::function<void(const std::vector<T>&)>& write) {
    constexpr ptrdiff_t kChunk = 250;
    for (auto at = all.begin(); at != all.end();) {
        const auto first = std::exchange(at, at + std::min(kChunk, all.end() - at));
        write({first, at});
    }
}

}  // namespace gridgate::health
