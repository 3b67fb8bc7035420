// Accepts jobs: reads and translates the document, refuses what is known to fail, and stores the rest.
// Threads may share it. Refusals are thrown as Error.
#pragma once

#include <atomic>

#include "service/core/caller.h"
#include "service/core/context.h"
#include "xml/element.h"

namespace gridgate {

class Intake {
public:
    explicit Intake(const Context& context);

    // With a key that the caller has used for the same job, gives that job.
    JobPtr accept(const Caller& caller, const xml::Element& definition, const std::string& key);

    // What would be submitted.
    std::string preview(const Caller& caller, const xml::Element& definition);

    bool isAccepting() const { return accepting_; }
    void setAccepting(bool accepting);

private:
    std::string newId();
    Launch admit(const Caller& caller, const JobRequest& request);
    JobPtr confirmRepeat(const JobPtr& earlier, const JobRequest& request) const;

    const Context& context_;
    std::atomic<bool> accepting_;
    std::atomic<uint32_t> idPrefix_;
};

// The JobDefinition that a job was created from.
xml::Element storedDefinition(const Context& context, const Job& job);

// The same, read and translated under the present settings.
Submission translateStored(const Context& context, const Job& job);

}  // namespace gridgate
