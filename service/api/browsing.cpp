#include "service/api/browsing.h"

#include "service/auth/tickets.h"
#include "service/browse/history.h"
#include "service/browse/job_finder.h"
#include "service/views/change_feed.h"

namespace gridgate::api {

Ticket Browsing::signIn(Call& call, TicketKind kind) const {
    return call.perform(Operation::SignIn,
                        [&](const Caller& caller) { return tickets_.issue(kind, caller.identity, call.proof()); });
}

void Browsing::signOut(Call& call, const std::string& session) const {
    call.perform(Operation::SignOut, [&](const Caller& caller) {
        tickets_.endSession(session);
        feed_.endThoseOf(caller.identity);  // the streams that other credentials opened will connect again
    });
}

SearchResult Browsing::search(Call& call, const SearchQuery& query) const {
    return call.perform(Operation::SearchJobs, [&](const Caller& caller) { return finder_.find(query, caller); });
}

SiteHistory Browsing::history(Call& call, const std::string& span) const {
    return call.perform(Operation::GetHistory, [&](const Caller&) { return history_.over(span); });
}

UsageTotals Browsing::usageTotals(Call& call, const std::string& span) const {
    return call.perform(Operation::GetUsage, [&](const Caller& caller) {
        const Time since = clock_.time() - lengthOfSpan(span);
        return UsageTotals{since, store_.usageTotals(since, caller)};
    });
}

}  // namespace gridgate::api
