// Sorts jobs into the groups by which the store indexes them, and by which the job table keeps them out of memory.
//
// A job is dormant if nothing but its turn, or a release, stands between it and the scheduler. No worker needs it until
// then, so it may stay on disk. Dormant jobs that are alike for every count and limit share a shelf, and one of them
// can stand for all. Ended jobs have a shelf for each outcome. The numbers are stored, so they may never change.
#pragma once

#include "service/records/job.h"

namespace gridgate {

// Every job that is neither dormant nor ended. These are always in memory.
constexpr int64_t kActiveShelf = 0;

// Above zero for a dormant job, and below zero for an ended one.
int64_t shelfOf(const Job& job);
int64_t shelfOf(Outcome outcome);

// A job, and how many it stands for, itself included.
struct JobsAlike {
    JobPtr job;
    int64_t count = 1;
};

}  // namespace gridgate
