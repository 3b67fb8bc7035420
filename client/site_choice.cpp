#include "client/site_choice.h"

#include "client/table.h"
#include "client/terminal.h"

namespace gridgate::client {
namespace {

using Answer = SiteAnswer<StartEstimate>;

// Starts within the next minute are all "now", since the sites' clocks and answers are not at one moment.
auto rankOf(const StartEstimate& estimate, Time now) {
    return std::tuple(estimate.activityId.empty(), std::max(estimate.start.value_or(Time::max()), now + Seconds(60)),
                      estimate.waitingJobs);
}

// A site refuses a job in these ways only after it has looked for the key.
bool mayKnowTheKey(const Answer& answer) {
    constexpr std::array kRefusals = {ErrorKind::Unsupported, ErrorKind::NotAccepting, ErrorKind::ReservationRefused};
    return answer.error && !isAmong(answer.error->kind(), kRefusals);
}

bool mayAnswerLater(const Answer& answer) {
    return answer.error &&
           (answer.error->kind() == ErrorKind::Unavailable || answer.error->kind() == ErrorKind::NotAccepting);
}

}  // namespace

ServiceAddress chooseSite(const Addresses& sites, const std::function<StartEstimate(Service&)>& estimate, bool hasKey) {
    const std::vector<Answer> answers = askAll(impatient(sites), [&](const ServiceAddress& site) {
        Service service(site);
        return estimate(service);
    });
    const Time now = std::chrono::floor<Seconds>(std::chrono::system_clock::now());
    const Answer* best = nullptr;
    std::vector<Problem> problems;
    for (const Answer& answer : answers) {
        if (answer.error) problems.push_back({answer.error->what()});
        if (answer.value && (best == nullptr || rankOf(*answer.value, now) < rankOf(*best->value, now))) best = &answer;
    }
    if (best == nullptr || (hasKey && std::ranges::any_of(answers, mayKnowTheKey) && best->value->activityId.empty())) {
        problems.push_back(
            {best == nullptr
                 ? "no site can take the job"
                 : "nothing was submitted, since a site that does not answer may have a job with this key"});
        throw Error(std::ranges::any_of(answers, mayAnswerLater) ? ErrorKind::Unavailable : ErrorKind::Unsupported,
                    problems);
    }
    note(fmt::format("gridgate: chose {}: {}", best->address.name, best->value->reason));
    for (const Answer& other : answers) {
        if (other.error) note(fmt::format("gridgate: passed over {}", other.error->what()));
        if (other.value && &other != best)
            note(fmt::format("gridgate: passed over {}: {}", other.address.name, other.value->reason));
    }
    return *std::ranges::find(sites, best->address.name, &ServiceAddress::name);
}

}  // namespace gridgate::client
