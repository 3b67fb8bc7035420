#include "system/parallel.h"

#include <atomic>
#include <future>
#include <vector>

namespace gridgate {

void inParallel(size_t count, size_t threads, const std::function<void(size_t)>& task) {
    std::atomic<size_t> next = 0;
    const auto work = [&] {
        for (size_t index = next++; index < count; index = next++) task(index);
    };
    std::vector<std::future<void>> others;
    for (size_t i = 1; i < std::min(count, threads); ++i) others.push_back(std::async(std::launch::async, work));
    work();
    for (std::future<void>& other : others) other.get();
}

}  // namespace gridgate
