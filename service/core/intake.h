// Accepts jobs: reads and translates the document, refuses what is known to fail, and stores the rest.
// Threads may share it. Refusals are thrown as Error.
#pragma once

#include <atomic>

#include "service/core/caller.h"
#include "service/core/context.h"
#include "service/staging/uploads.h"
#include "transfer/order.h"
#include "xml/element.h"

namespace gridgate {

class Intake {
public:
    Intake(const Context& context, UploadWatch& uploads);

    // With a key that the caller has used for the same job, gives that job.
    JobPtr accept(const Caller& caller, const xml::Element& definition, const std::string& key);

    // What would be submitted.
    std::string preview(const Caller& caller, const xml::Element& definition);

    bool isAccepting() const { return accepting_; }
    void setAccepting(bool accepting);

private:
    std::string newId();
    void checkAskedFor(const Caller& caller, const Launch& launch) const;
    void checkUrls(const JobRequest& request) const;
    std::vector<Job> admit(const Caller& caller, const jsdl::Sweep& sweep, bool isSweep);
    JobPtr confirmRepeat(const JobPtr& earlier, const xml::Element& definition) const;

    const Context& context_;
    UploadWatch& uploads_;
    const transfer::Policy policy_;
    std::atomic<bool> accepting_;
    std::atomic<uint32_t> idPrefix_;
};

}  // namespace gridgate
