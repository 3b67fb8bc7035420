// Sorts jobs into array jobs, by what they ask for. They are all single jobs, or all members of one sweep. The members
// in an array have evenly spaced numbers.
#pragma once

#include "backends/translator.h"

namespace gridgate {

class ArrayPacker {
public:
    explicit ArrayPacker(const Capabilities& capabilities) : capabilities_(capabilities) {}

    // Members must come in the order of their numbers.
    void add(Launch job);

    // More would make too many submissions for one batch, or too long a script for a scheduler.
    bool isFull() const;

    // Arrays of up to that many tasks. A job that is left alone stays an ordinary job. An array of single jobs has no
    // tag or folder of its own yet.
    std::vector<Launch> pack(int64_t largest) &&;

private:
    using Kind = std::map<int64_t, Launch>;  // by a member's number, or by a single job's place

    bool goesAlone(const Launch& job) const;
    bool needsIndex(const Launch& job) const;
    Launch takeArray(Kind& kind, int64_t largest) const;

    const Capabilities& capabilities_;
    std::vector<Kind> kinds_;
    size_t bytes_ = 0;  // of the longest script that they could make
};

}  // namespace gridgate
