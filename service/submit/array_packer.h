// Sorts some of one sweep's members into array jobs: those that ask the same, and whose numbers are evenly spaced.
#pragma once

#include "backends/translator.h"
#include "model/sweep_id.h"

namespace gridgate {

class ArrayPacker {
public:
    explicit ArrayPacker(const Capabilities& capabilities) : capabilities_(capabilities) {}

    // Members must come in the order of their numbers.
    void add(const MemberId& id, Launch member);

    // More would make too many submissions for one batch, or too long a script for a scheduler.
    bool isFull() const;

    // Arrays of up to that many tasks. A member that is left alone stays an ordinary job.
    std::vector<Launch> pack(int64_t largest) &&;

private:
    const Capabilities& capabilities_;
    std::string sweep_;
    std::vector<std::map<int64_t, Launch>> kinds_;  // each by number
    size_t bytes_ = 0;
};

}  // namespace gridgate
