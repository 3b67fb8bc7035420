// A System that stops acting for accounts once a condition holds. So a gateway that has lost the lead gives the
// scheduler no more orders, and changes nothing in jobs_dir, even before its workers have been stopped.
#pragma once

#include <functional>

#include "model/error.h"
#include "system/system.h"

namespace gridgate {

constexpr const char* kCutOff =
    "this gateway has lost its database, so it only answers from memory; try again, or ask another gateway";

class FencedSystem : public System {
public:
    FencedSystem(System& system, std::function<bool()> isCutOff) : system_(system), isCutOff_(std::move(isCutOff)) {}

    Instant now() const override { return system_.now(); }
    Moment steadyNow() const override { return system_.steadyNow(); }
    UserAccess& asService() override { return system_.asService(); }
    std::string readSiteFile(const Path& path) override { return system_.readSiteFile(path); }

    // These throw an Unavailable Error once the condition holds.
    UserAccess& as(const std::string& account) override { return allowed().as(account); }
    UserAccess& asOperator() override { return allowed().asOperator(); }
    UserAccess& asObserver() override { return allowed().asObserver(); }
    void makeJobsDir(const Path& jobsDir) override { allowed().makeJobsDir(jobsDir); }
    void makeAccountFolder(const Path& jobsDir, const std::string& account) override {
        allowed().makeAccountFolder(jobsDir, account);
    }
    void markShare(const Path& jobsDir) override { allowed().markShare(jobsDir); }

private:
    System& allowed() const {
        if (isCutOff_()) fail(ErrorKind::Unavailable, "{}", kCutOff);
        return system_;
    }

    System& system_;
    const std::function<bool()> isCutOff_;
};

}  // namespace gridgate
