// Lets jobs go on when the files that they await have been uploaded, and ends those that wait too long.
#pragma once

#include "service/core/context.h"

namespace gridgate {

// With their places filled in. Throws Error.
std::vector<StagedFile> stagedFilesOf(const Context& context, const Job& job);

// Where a member finds a file that was uploaded to its sweep.
ConfinedPath sweepsUpload(const Job& member, const StagedFile& staged);

class UploadWatch {
public:
    explicit UploadWatch(const Context& context);

    // Any thread may say that a job, or each member of a sweep, is worth a look.
    void touch(const JobPtr& job);

    void step();

private:
    // Gives the fault of the site that has kept it from telling, if any.
    std::optional<std::string> lookAtAll(const Job& whole, Time lastOverdue, bool givesUp) const;
    void lookAt(const JobPtr& whole, Time lastOverdue);
    JobEvent look(const Job& job, bool isOverdue, std::map<Path, bool>& seen) const;

    const Context& context_;
    std::mutex mutex_;
    std::set<std::string> touched_;  // a sweep stands for its members
    std::set<std::string> busy_;
    std::map<std::string, Backoff> faults_;
};

}  // namespace gridgate
