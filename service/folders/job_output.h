// What a job has printed. Threads may share it. Each call may wait for the share.
#pragma once

#include "service/folders/job_folders.h"
#include "service/jobs/job_documents.h"
#include "system/user_file.h"

namespace gridgate {

struct LastWords {
    Strings lines{};
    bool areOnlyTheEnd = false;
};

class JobOutput {
public:
    JobOutput(const Settings& settings, JobDocuments& documents, const JobFolders& folders)
        : settings_(settings), documents_(documents), folders_(folders) {}

    // The file that the job's document names for the stream. It is empty until the job has made it, and for errors that
    // go to the same file as the output. Throws an Invalid Error for a file outside the job's folder.
    UserFile open(const Job& job, Stream stream) const;

    // The last few lines of the job's errors, then of what the wrapper and the scheduler printed. It leaves out what
    // cannot be read, and does not throw for that.
    LastWords lastWordsOf(const Job& job, size_t mostOfEach) const;

private:
    Program programOf(const Job& job) const;
    UserFile openPrinted(const Job& job, Stream stream, const Program& program) const;

    const Settings& settings_;
    JobDocuments& documents_;
    const JobFolders& folders_;
};

}  // namespace gridgate
