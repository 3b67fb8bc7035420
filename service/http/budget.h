// What all the requests in flight may use together: limits.request_memory, limits.connections and limits.listeners.
#pragma once

#include "config/settings.h"
#include "service/http/allowance.h"

namespace gridgate::http {

// The memory is in two parts. A request takes from the second only while it has all that it needs of the first, so
// requests never wait for each other in a circle, and a slow sender holds no more than the size of its body.
struct Budget {
    // A body or a reply of up to this size is not counted, so that a cancel or a status call never waits.
    static constexpr int64_t kFreeBytes = 16 * kKiB;
    // The memory for parsing and answering one byte of a dense SOAP request.
    static constexpr int64_t kWorkPerByte = 20;

    explicit Budget(const Limits& limits)
        : transit(limits.requestMemory.count / 4),
          work(limits.requestMemory.count / 4 * 3),
          waitersWork(limits.requestMemory.count / 4),
          connections(limits.connections),
          waiters(std::max<int64_t>(limits.connections - (limits.connections + 9) / 10, 1)),
          listeners(limits.listeners) {}

    Allowance transit;      // bytes of bodies and replies
    Allowance work;         // bytes for answering
    Allowance waitersWork;  // the part of that which requests may keep through a long wait
    Allowance connections;  // that are open
    Allowance waiters;      // those of them that are in a long wait
    Allowance listeners;    // connections that follow changes, and are not among those above
};

}  // namespace gridgate::http
