// The document with which a job, a sweep or some of its members run again.
//
// It is the stored one, with three changes. It is not held. It has only the chosen members, which keep their numbers.
// And where it depends on a job that has been rerun, it depends on that rerun, so a pipeline can be rerun step by step.
#pragma once

#include "service/jobs/job_documents.h"
#include "service/jobs/job_table.h"

namespace gridgate {

// With `onlyFailed`, it leaves out what has succeeded. Throws a WrongState Error if the job has not ended or nothing is
// left to run, and an Unsupported one if the job had credentials.
xml::Element documentForRerun(const JobTable& jobs, JobDocuments& documents, const Job& earlier, bool onlyFailed);

// That job's id, the id of the job that it reruns, and so on, as far as those jobs are still there.
Strings runsUpTo(const JobTable& jobs, const std::string& id);

}  // namespace gridgate
