// Who is making a request, and what they may do.
#pragma once

#include <map>

#include "model/error.h"
#include "service/core/job.h"

namespace gridgate {

enum class Role { User, Monitor, Admin };

enum class Right {
    Read,
    Create,
    Upload,  // a file may decide what runs, so this goes with Create; but it needs no account
    Modify,
    Cancel,
    Manage,
    Reserve,
    Suspend,  // where the scheduler keeps that for operators
};

struct Caller {
    std::string identity{};  // owns jobs, reservations and idempotency keys
    std::string account{};   // runs the jobs; one who cannot submit may have none
    Role role = Role::User;
    std::map<Right, std::string> withheld{};  // and why

    // The core's own view.
    static const Caller& theService() {
        static const Caller service{.role = Role::Admin};
        return service;
    }

    void require(Right right) const {
        if (const auto found = withheld.find(right); found != withheld.end())
            fail(ErrorKind::Forbidden, "{}", found->second);
    }

    bool seesAll() const { return role != Role::User; }
    bool sees(const Job& job) const { return seesAll() || job.owner == identity; }
    bool seesOutside(const JobInfo& job) const { return seesAll() || (!account.empty() && job.ownerName == account); }
};

}  // namespace gridgate
