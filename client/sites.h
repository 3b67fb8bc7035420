// Which services a command is for: those that --site has chosen, or that its ids name as SITE:ID. Without either it is
// for the one service that the other flags and the environment give. Bad input is thrown as Error.
#pragma once

#include <future>

#include "client/credentials.h"
#include "client/job_flags.h"
#include "model/error.h"

namespace gridgate::client {

using Addresses = std::vector<ServiceAddress>;

// The ids that live at one service, without their prefixes.
struct IdsAtSite {
    ServiceAddress address;
    Strings ids;
};

class Sites {
public:
    // `list` is the value of --site, and may be empty.
    Sites(ServiceAddress flags, const std::string& list);

    // At least one.
    const Addresses& chosen() const { return chosen_; }

    // Takes the prefixes off these ids, which must all be of one site. Gives that site, or else all that are chosen.
    Addresses narrowedBy(const std::vector<std::string*>& ids) const;

    // The same where there must be only one.
    ServiceAddress sole(const std::vector<std::string*>& ids) const;

    // In the order of each site's first id.
    std::vector<IdsAtSite> grouped(Strings ids) const;

    // Takes the prefixes off all the ids that a job's flags have.
    Addresses narrowedBy(JobFlags& flags) const;

private:
    bool isSiteBefore(const std::string& id, size_t colon) const;
    std::string takeSiteFrom(std::string& text, size_t at) const;
    const std::map<std::string, Site>& known() const;
    ServiceAddress addressOf(const std::string& name) const;

    ServiceAddress flags_;
    Addresses chosen_;
    mutable std::optional<std::map<std::string, Site>> known_;  // read only if it is needed
};

// The same Error, with the site's name before each message if the address has one.
Error atSite(const ServiceAddress& address, const Error& error);

// Runs a command for each group in turn, and gives the highest exit status. One's failure is reported, and
// the rest go on.
int runForEach(const std::vector<IdsAtSite>& groups,
               const std::function<int(const ServiceAddress&, const Strings&)>& command);

// What one site has answered.
template <class T>
struct SiteAnswer {
    ServiceAddress address;
    std::optional<T> value{};
    std::optional<Error> error{};
};

// Calls `ask` for each address, all at the same time.
template <class Ask, class T = std::invoke_result_t<Ask, const ServiceAddress&>>
std::vector<std::future<SiteAnswer<T>>> startAsking(const Addresses& addresses, const Ask& ask) {
    std::vector<std::future<SiteAnswer<T>>> answers;
    answers.reserve(addresses.size());
    for (const ServiceAddress& address : addresses) {
        answers.push_back(std::async(std::launch::async, [ask, address]() -> SiteAnswer<T> {
            try {
                return {address, ask(address)};
            } catch (const Error& error) {
                return {address, std::nullopt, atSite(address, error)};
            }
        }));
    }
    return answers;
}

// The same, and waits for them all. The answers are in the order of the addresses.
template <class Ask, class T = std::invoke_result_t<Ask, const ServiceAddress&>>
std::vector<SiteAnswer<T>> askAll(const Addresses& addresses, const Ask& ask) {
    std::vector<SiteAnswer<T>> answers;
    for (auto& answer : startAsking(addresses, ask)) answers.push_back(answer.get());
    return answers;
}

// For requests that are safe to give up on. Where there are several sites, none may keep the others waiting for long.
Addresses impatient(Addresses addresses);

}  // namespace gridgate::client
