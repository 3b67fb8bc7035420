// Jobs' stored documents, read back. A member of a sweep has none of its own, and is made from the sweep's.
// Threads may share it. Failures are thrown as Error.
#pragma once

#include <list>

#include "config/settings.h"
#include "jsdl/sweep.h"
#include "service/store/store.h"
#include "system/mutex.h"

namespace gridgate {

class JobDocuments {
public:
    JobDocuments(Store& store, const Settings& settings) : store_(store), settings_(settings) {}

    // The JSDL, with its credentials until the job ends.
    xml::Element definitionOf(const Job& job);

    // The JSDL read afresh, under the present settings.
    JobRequest requestOf(const Job& job);

    // The same without credentials, for a caller's eyes. For a sweep it is the first member's.
    JobRequest shownRequestOf(const Job& job);

    // The job's DataStaging, with each file's place on disk filled in.
    std::vector<StagedFile> stagedFilesOf(const Job& job);

    // It reads the document only for a job from before format 4.
    bool isRerunnable(const Job& job) { return job.demand ? job.demand->rerunnable : requestOf(job).rerunnable; }

private:
    std::shared_ptr<const jsdl::Sweep> sweep(const std::string& id);

    Store& store_;
    const Settings& settings_;
    Mutex mutex_;
    std::list<std::pair<std::string, std::shared_ptr<const jsdl::Sweep>>> recent_ GUARDED_BY(mutex_);
};

}  // namespace gridgate
