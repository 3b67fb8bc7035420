// Does a list of independent tasks a few at a time.
#pragma once

#include <functional>

namespace gridgate {

// Calls `task` with each number below `count`, starting them in order, on up to `threads` threads, of which the
// caller's is one. Returns when all have ended, and passes on an exception that one of them threw.
void inParallel(size_t count, size_t threads, const std::function<void(size_t)>& task);

}  // namespace gridgate
