// The operations that a dashboard needs beyond the others: signing in, searching, and the site's past. See api.h.
#pragma once

#include "service/api/call.h"
#include "service/records/browsing.h"

namespace gridgate {
class ChangeFeed;
class History;
class JobFinder;
class Store;
}  // namespace gridgate

namespace gridgate::api {

class Browsing {
public:
    Browsing(const TimeSource& clock, Store& store, Tickets& tickets, ChangeFeed& feed, const JobFinder& finder,
             const History& history)
        : clock_(clock), store_(store), tickets_(tickets), feed_(feed), finder_(finder), history_(history) {}

    // A ticket has the rights of the caller's credentials. Neither a pass nor a session can get one.
    Ticket signIn(Call& call, TicketKind kind) const;
    void signOut(Call& call, const std::string& session) const;

    SearchResult search(Call& call, const SearchQuery& query) const;

    // `span` is "hour", "day" or "week". The history is the whole site's, and names no job or person. Of the usage, a
    // user is told only their own.
    SiteHistory history(Call& call, const std::string& span) const;
    UsageTotals usageTotals(Call& call, const std::string& span) const;

private:
    const TimeSource& clock_;
    Store& store_;
    Tickets& tickets_;
    ChangeFeed& feed_;
    const JobFinder& finder_;
    const History& history_;
};

}  // namespace gridgate::api
