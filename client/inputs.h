// The files that `submit --input` sends along with a job. Failures are thrown as Error.
#pragma once

#include <filesystem>
#include <map>

#include "client/service.h"

namespace gridgate::client {

class Inputs {
public:
    // Files and folders. Each goes by its last name.
    explicit Inputs(const Strings& paths);

    // Has the job await each that its document does not ask for already.
    void declareIn(xml::Element& definition) const;

    // Does nothing if the job has all its files. If one is refused, the job is cancelled.
    void upload(Service& service, const std::string& id, const xml::Element& definition) const;

private:
    void add(const std::filesystem::path& name, const std::filesystem::path& file);

    std::map<std::string, std::filesystem::path> files_;  // by name in the job
};

}  // namespace gridgate::client
