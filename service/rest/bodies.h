// The JSON documents that only this front end has, as records. Private to this folder.
#pragma once

#include "service/api/activities.h"

namespace gridgate::rest {

// The reply to a list of jobs.
struct NewJobs {
    std::vector<JobInfo> jobs;

    static void members(auto& self, auto&& visit) { visit("JobInfo", self.jobs); }
};

struct YieldBody {
    api::YieldTerms terms;

    static void members(auto& self, auto&& visit) {
        visit("For", self.terms.forJob);
        visit("Grace", self.terms.grace);
    }
};

struct RerunBody {
    std::optional<bool> onlyFailed;

    static void members(auto& self, auto&& visit) { visit("Failed", self.onlyFailed); }
};

GRIDGATE_NAMED_ENUM(Action, Cancel, Hold, Release, Suspend, Resume, Yield, Delete)

// One action on many jobs.
struct ActionBody {
    Action action = Action::Cancel;
    Strings ids;
    YieldBody yield;

    static void members(auto& self, auto&& visit) {
        visit("Action", self.action);
        visit("IDs", self.ids);
        YieldBody::members(self.yield, visit);
    }
};

struct ActionResult {
    std::string id;
    std::optional<JobInfo> job;
    std::optional<ErrorDocument> error;

    static void members(auto& self, auto&& visit) {
        visit("ActivityID", self.id);
        visit("JobInfo", self.job);
        visit("Error", self.error);
    }
};

struct ActionResults {
    std::vector<ActionResult> results;

    static void members(auto& self, auto&& visit) { visit("Results", self.results); }
};

struct DashboardPass {
    std::string text{};
    std::optional<Time> expires{};

    static void members(auto& self, auto&& visit) {
        visit("Pass", self.text);
        visit("Expires", self.expires);
    }
};

}  // namespace gridgate::rest
