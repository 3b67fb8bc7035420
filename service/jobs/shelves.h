// Decides which dormant jobs are in memory, and counts the others. records/shelf.h says what a dormant job is. JobTable
// guards it.
//
// Each shelf has its share of limits.backlog_in_memory. Its oldest jobs fill that share, and the rest stay on disk
// until half of it is free again.
#pragma once

#include <map>

#include "service/records/shelf.h"

namespace gridgate {

class Shelves {
public:
    struct Refill {
        int64_t shelf;
        int64_t from;  // a sequence number
        int64_t most;
    };

    explicit Shelves(int64_t backlogInMemory) : budget_(backlogInMemory) {}

    // Whether a job that comes to this shelf should stay on disk.
    bool isFull(int64_t shelf) const;

    // `sign` is +1 for a job that comes into memory, and -1 for one that leaves it or has changed.
    void countInMemory(int64_t shelf, const Job& job, int sign);

    // For jobs that are only on disk. None of them has a lower sequence number than `from`.
    void put(int64_t shelf, const JobsAlike& jobs, int64_t from);
    void take(int64_t shelf);

    // A shelf whose next jobs should be read now, if there is one. The caller must then tell endRefill() the sequence
    // number that it has got to, even if it has failed.
    std::optional<Refill> beginRefill();
    void endRefill(int64_t shelf, int64_t from);

    // The jobs that are only on disk, by shelf. The job that stands for them may have moved on since.
    std::map<int64_t, JobsAlike> onDisk() const;

private:
    struct Shelf {
        int64_t inMemory = 0;
        JobsAlike onDisk{nullptr, 0};
        int64_t from = INT64_MAX;  // no job that is only on disk has a lower sequence number
    };

    int64_t share() const;
    void dropIfEmpty(int64_t shelf);

    const int64_t budget_;
    std::map<int64_t, Shelf> shelves_;
};

}  // namespace gridgate
