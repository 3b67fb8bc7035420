// What somebody is to be told. Notices with one address and one cause are gathered into a message.
#pragma once

#include "service/records/job.h"

namespace gridgate {

GRIDGATE_NAMED_ENUM(NoticeKind, StateChanged, Stuck, HostTrouble)

// The news of one job or host.
struct NewsItem {
    Time time{};
    std::string activityId{};
    std::string jobId{};
    std::string jobName{};
    std::string ownerName{};
    std::string hostName{};
    std::optional<ActivityState> activityState{};
    std::optional<SubState> subState{};
    std::optional<Outcome> outcome{};
    std::optional<int64_t> exitCode{};
    std::optional<Diagnosis> diagnosis{};
    std::string text{};
    std::string advice{};
    std::string repair{};
    Labels labels{};

    static void members(auto& self, auto&& visit) {
        visit("Time", self.time);
        visit("ActivityID", self.activityId);
        visit("JobID", self.jobId);
        visit("JobName", self.jobName);
        visit("OwnerName", self.ownerName);
        visit("HostName", self.hostName);
        visit("ActivityState", self.activityState);
        visit("SubState", self.subState);
        visit("Outcome", self.outcome);
        visit("ExitCode", self.exitCode);
        visit("Diagnosis", self.diagnosis);
        visit("Text", self.text);
        visit("Advice", self.advice);
        visit("Repair", self.repair);
        visit("Labels", self.labels);
    }
};

struct Notice {
    std::string address{};
    NoticeKind kind = NoticeKind::StateChanged;
    std::string cause{};  // a sub-state, an outcome or a diagnosis
    NewsItem item{};

    static void members(auto& self, auto&& visit) {
        visit("Address", self.address);
        visit("Kind", self.kind);
        visit("Cause", self.cause);
        visit("Item", self.item);
    }
};

// It keeps its id and its content through all attempts, so that a receiver can tell a repeat.
struct OutgoingMessage {
    std::string id{};
    std::string address{};
    NoticeKind kind = NoticeKind::StateChanged;
    std::string cause{};
    Time time{};
    std::vector<NewsItem> items{};
    int64_t attempts = 0;
    std::string failure{};

    static void members(auto& self, auto&& visit) {
        visit("Id", self.id);
        visit("Address", self.address);
        visit("Kind", self.kind);
        visit("Cause", self.cause);
        visit("Time", self.time);
        visit("Items", self.items);
        visit("Attempts", self.attempts);
        visit("Failure", self.failure);
    }
};

// The item for a job as it is now, without a text.
NewsItem newsOf(const Job& job);

// For the addresses in the job's Notify, if the change is one that they are told of.
std::vector<Notice> noticesOfChange(const Job& before, const Job& after);

}  // namespace gridgate
