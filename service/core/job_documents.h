// Jobs' stored documents, read back. A member of a sweep has none of its own, and is made from the sweep's.
// Threads may share it. Failures are thrown as Error.
#pragma once

#include <list>

#include "config/settings.h"
#include "jsdl/sweep.h"
#include "service/store/store.h"

namespace gridgate {

class JobDocuments {
public:
    JobDocuments(Store& store, const Settings& settings) : store_(store), settings_(settings) {}

    // With its credentials, until it ends.
    xml::Element definitionOf(const Job& job);

    JobRequest requestOf(const Job& job);

private:
    std::shared_ptr<const jsdl::Sweep> sweep(const std::string& id);

    Store& store_;
    const Settings& settings_;
    std::mutex mutex_;
    std::list<std::pair<std::string, std::shared_ptr<const jsdl::Sweep>>> recent_;
};

}  // namespace gridgate
