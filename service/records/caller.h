// Who is making a request, and what they may do. An Authenticator fills this in, and the API enforces it.
#pragma once

#include <map>

#include "model/error.h"
#include "service/records/job.h"

namespace gridgate {

// Whose jobs a caller sees: a user only their own, a monitor and an admin everyone's.
GRIDGATE_NAMED_ENUM(Role, User, Monitor, Admin)

// service/api/operations.cpp says which operation needs which.
enum class Right {
    Read,
    ReadFiles,  // a job's files and output
    IssuePass,
    Create,
    Upload,  // a file may decide what runs, so this goes with Create; but it needs no account
    Modify,
    Cancel,  // and delete
    Manage,
    Reserve,
    Suspend,  // needed only where the scheduler keeps suspending for its operators
};

struct Caller {
    std::string identity{};  // owns jobs, reservations and idempotency keys
    std::string account{};   // runs the jobs; a caller who cannot submit may have none
    Role role = Role::User;
    std::map<Right, std::string> withheld{};  // each right that the caller lacks, with the message that says why
    Membership membership{};
    Strings attributes{};                // all that their credential has
    std::shared_ptr<const void> hold{};  // while any copy of this lives, the caller's pool account cannot be freed

    // For work that the service does of its own accord. It sees everything.
    static const Caller& theService() {
        static const Caller service{.role = Role::Admin};
        return service;
    }

    // Throws a Forbidden Error if the right is withheld.
    void require(Right right) const {
        if (const auto found = withheld.find(right); found != withheld.end())
            fail(ErrorKind::Forbidden, "{}", found->second);
    }

    bool seesAll() const { return role != Role::User; }
    bool seesIdentities() const { return role == Role::Admin; }
    bool sees(const Job& job) const { return seesAll() || job.owner == identity; }

    // Takes out what the caller may not know of a job that they may see.
    JobInfo shown(JobInfo job) const {
        if (!seesIdentities()) job.identity.clear();
        return job;
    }

    // A job that was submitted outside gridgate has no identity, and goes by its account.
    bool seesOutside(const JobInfo& job) const { return seesAll() || (!account.empty() && job.ownerName == account); }
};

}  // namespace gridgate
