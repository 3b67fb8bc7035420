// The files that `submit` sends along with a job. Failures are thrown as Error.
//
// A few files are uploaded one by one. Many go in one archive, which the service unpacks.
#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "client/service.h"
#include "forms/arc_job.h"

namespace gridgate::client {

class Inputs {
public:
    // Files, folders and patterns with wildcards. In the job's folder, each of `byName` goes by its last name, and each
    // of `byPath` by its relative path.
    Inputs(const Strings& byName, const Strings& byPath);

    // With the files that a job names itself, but for those that are here already under the same name.
    Inputs with(const std::vector<forms::Upload>& uploads) const;

    // The job, which now awaits each file that its document did not ask for already.
    xml::Element declaredIn(const xml::Element& definition) const;

    // For the job as it was before declaredIn(). Does nothing if it has all its files. If one is refused, it is
    // cancelled.
    void upload(Service& service, const std::string& id, const xml::Element& definition) const;

private:
    using Files = std::map<std::string, std::filesystem::path>;  // by name in the job

    void addTree(const std::filesystem::path& name, const std::filesystem::path& top);
    void add(const std::filesystem::path& name, const std::filesystem::path& file);
    Files archivedFor(const xml::Element& definition) const;

    Files files_;
    Files emptyFolders_;
};

}  // namespace gridgate::client
