#include "backends/local/starter.h"

#include "backends/share_faults.h"

namespace gridgate::local {

Result<std::optional<ProcessFamily>> startBehindGate(System& system, const Path& jobsDir, const LocalJob& job) {
    const JobPaths paths{job.folder};
    try {
        UserAccess& owner = system.as(job.owner);
        try {
            JobFolder(owner, paths).checkLaunchable();
        } catch (const Error& error) {
            checkAccountFolder(system, error.kind() == ErrorKind::NotFound ? paths.jobsDir() : jobsDir, job.owner);
            return blameJobFolder(error);
        }
        Strings gpus;
        for (const int64_t number : job.gpus) gpus.push_back(std::to_string(number));
        Environment environment = {{kIdVariable, std::to_string(job.id)},
                                   {"GRIDGATE_CPUS", std::to_string(job.need.cpus)}};
        if (!gpus.empty()) environment[kGpusVariable] = join(gpus, ",");
        return std::optional(ProcessFamily::start(owner, paths.script(), environment, paths.log()));
    } catch (const Error& error) {
        return Status{Verdict::TryAgain, error.what(), Scope::Account};
    }
}

Result<WrapperRecord> readRecord(System& system, const LocalJob& job) {
    const JobPaths paths{job.folder};
    try {
        WrapperRecord record = JobFolder(system.as(job.owner), paths).read();
        if (!record.hasScript && !record.claimant &&
            findShareMark(system, paths.jobsDir(), job.owner) == ShareMark::None)
            throw shareIsMissing(paths.jobsDir());
        return record;
    } catch (const Error& error) {
        return Status{Verdict::TryAgain, error.what(), Scope::Job};
    }
}

}  // namespace gridgate::local
