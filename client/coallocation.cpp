#include "client/coallocation.h"

#include "ardl/reservation_definition.h"
#include "client/terminal.h"
#include "client/windows.h"
#include "system/random.h"
#include "xml/writer.h"

namespace gridgate::client {
namespace {

// Booking waits for the scheduler, so a site has at least this long to answer.
constexpr Seconds kTimeToBook(30);

// How long a booking waits to be confirmed.
constexpr Seconds kHold(60);

// The soonest start, which leaves time to book at every site.
constexpr Seconds kLead(10);

constexpr Seconds kSearched = std::chrono::days(300);

// Another person may take a window between the search and the booking.
constexpr int kMostRounds = 4;

Time now() {
    return std::chrono::ceil<Seconds>(std::chrono::system_clock::now());
}

// The same for the same command at any time. A time such as +2h is different at each try, and so is left out.
std::string fingerprintOf(const Addresses& sites, ReservationRequest request, const Repetition& repetition) {
    if (repetition.hasTimesFromNow) request.window = {.duration = request.window.duration};
    std::set<std::string> parts = {xml::serialise(ardl::definitionOf(request))};
    for (const ServiceAddress& site : sites) parts.insert(site.name);
    uint32_t hash = 2166136261;  // FNV-1a, which is the same in every version of the client
    for (const unsigned char byte : join({parts.begin(), parts.end()}, " ")) hash = (hash ^ byte) * 16777619;
    return fmt::format("{:08x}", hash);
}

template <class T>
std::vector<Problem> problemsIn(const std::vector<SiteAnswer<T>>& answers) {
    std::vector<Problem> problems;
    for (const SiteAnswer<T>& answer : answers) {
        for (const Problem& problem : answer.error ? answer.error->problems() : std::vector<Problem>())
            problems.push_back({problem.message});
    }
    return problems;
}

[[noreturn]] void failWith(std::vector<Problem> problems, const std::string& outcome) {
    problems.push_back({outcome});
    throw Error(ErrorKind::ReservationRefused, problems);
}

class Coallocation {
public:
    Coallocation(const Addresses& sites, ReservationRequest request, const Repetition& repetition)
        : sites_(impatient(sites)),
          request_(std::move(request)),
          key_(repetition.key.empty() ? randomHex(8) : repetition.key),
          prefix_(fmt::format("{}/{}/", key_, fingerprintOf(sites, request_, repetition))),
          length_(lengthOf(request_.window, now() + kLead)) {}

    std::vector<ReservationInfo> run(bool mayHaveBegun) {
        findEarlier(mayHaveBegun);
        if (!held_.empty()) resume();
        if (held_.empty()) bookEarliest();
        if (!request_.provisional) confirm();
        std::vector<ReservationInfo> all;
        all.reserve(sites_.size());
        for (const ServiceAddress& site : sites_) all.push_back(held_.at(site.name));
        return all;
    }

private:
    std::string wayOn() const { return fmt::format("repeat the command with --key {} to complete or undo it", key_); }

    Addresses sitesWhere(bool isHeld) const {
        Addresses some;
        std::ranges::copy_if(sites_, std::back_inserter(some),
                             [&](const ServiceAddress& site) { return held_.contains(site.name) == isHeld; });
        for (ServiceAddress& each : some) each.site.timeout = std::max(each.site.timeout, kTimeToBook);
        return some;
    }

    // Without a key there is nothing to find, but a site that is down is noticed before any other is booked.
    void findEarlier(bool hasKey) {
        const auto answers = askAll(sites_, [](const ServiceAddress& site) {
            return Service(site).list<ReservationInfo>({.states = {"Waiting", "Active", "Ended"}}).records;
        });
        if (const std::vector<Problem> problems = problemsIn(answers); !problems.empty())
            failWith(problems, hasKey ? "nothing was changed, since every site must first say what it has for this key"
                                      : kNothingBooked);
        for (const auto& [site, listed, error] : answers) {
            for (const ReservationInfo& each : *listed) {
                const bool isOfKey = each.key.starts_with(key_ + "/") && each.key.size() == prefix_.size() + kSuffix;
                if (!isOfKey || (each.lapseTime && *each.lapseTime <= now())) continue;
                if (!each.key.starts_with(prefix_)) {
                    fail(ErrorKind::KeyReused, "the key \"{}\" was used for a different reservation, {}; use a new key",
                         excerpt(key_), site.qualified(each.reservationName));
                }
                // A booking that lapses by itself may be from a round that was given up.
                if (!held_.contains(site.name) || !each.lapseTime) held_[site.name] = each;
            }
        }
    }

    // Nothing had been promised unless a booking was confirmed, so without one it starts again.
    void resume() {
        const auto isConfirmed = [](const auto& entry) { return !entry.second.lapseTime; };
        if (std::ranges::count_if(held_, isConfirmed) == std::ssize(sites_)) return;  // even if one was changed since
        for (const ServiceAddress& site : sitesWhere(false))
            note(fmt::format("gridgate: {} has no booking with this key, so one is made there", site.name));
        Interval window{Time::min(), Time::max()};
        bool isPromised = false;
        for (const auto& [name, each] : held_) {
            window = {std::max(window.start, each.startTime.value()), std::min(window.end, each.endTime.value())};
            isPromised = isPromised || !each.lapseTime;
        }
        const bool isSameTime = !request_.window.duration || window.length() >= length_;
        std::vector<Problem> problems = {Problem{"its bookings are for different times"}};
        if (isSameTime) problems = book(window);
        if (problems.empty()) return;
        undo(problems);
        if (isPromised) failWith(problems, "it could not be completed, so it has been cancelled at every site");
    }

    std::optional<Time> earliestShared(Time from, Time until) const {
        const xml::Element definition = ardl::definitionOf(request_);
        const auto answers = askAll(sites_, [&](const ServiceAddress& site) {
            return Service(site).availability(definition, {from, until}).windows;
        });
        if (const std::vector<Problem> problems = problemsIn(answers); !problems.empty())
            failWith(problems, kNothingBooked);
        Windows shared = {{from, until}};
        for (const auto& [site, windows, error] : answers) {
            if (windows->empty())
                failWith({{fmt::format("{}: it has no room for this before {}", site.name, formatTime(until))}},
                         kNothingBooked);
            shared = sharedWindows(shared, *windows, length_);
        }
        return shared.empty() ? std::nullopt : std::optional(shared.front().start);
    }

    void bookEarliest() {
        const auto& [start, end, duration] = request_.window;
        if (!duration || (start && !end)) return bookAt(start.value_or(now() + kLead));
        Time from = std::max(start.value_or(Time()), now() + kLead);
        const Time until = end.value_or(from + length_ + kSearched);
        std::vector<Problem> problems;
        std::optional<Time> refused;
        for (int round = 0; round < kMostRounds && from + length_ <= until; ++round) {
            const std::optional<Time> shared = earliestShared(from, until);
            if (!shared) break;
            if (shared == refused) {  // the site has a reason that its windows do not show
                from = *shared + length_;
                continue;
            }
            problems = book({*shared, *shared + length_});
            if (problems.empty()) return;
            undo(problems);
            if (!mayWorkLater_) break;
            refused = shared;
        }
        if (problems.empty()) problems = {{fmt::format("the sites share no window before {}", formatTime(until))}};
        failWith(problems, kNothingBooked);
    }

    void bookAt(Time start) {
        std::vector<Problem> problems = book({start, request_.window.end.value_or(start + length_)});
        if (problems.empty()) return;
        undo(problems);
        try {
            const std::optional<Time> next =
                mayWorkLater_ ? earliestShared(start, start + length_ + kSearched) : std::nullopt;
            if (next > start) problems.push_back({"the next window that the sites share is from " + formatTime(*next)});
        } catch (const Error& error) {
            problems.push_back(error.problems().front());
        }
        failWith(problems, kNothingBooked);
    }

    // Books at each site that has no booking yet. Gives the problems of those that did not grant it.
    std::vector<Problem> book(Interval window) {
        ReservationRequest fixed = request_;
        fixed.window = {window.start, window.end};
        fixed.provisional = request_.provisional.value_or(kHold);
        const xml::Element definition = ardl::definitionOf(fixed);
        const std::string key = prefix_ + randomHex(kSuffix / 2);
        const auto answers = askAll(sitesWhere(false), [&](const ServiceAddress& site) {
            return Service(site).createReservation(definition, key);
        });
        std::vector<Problem> problems = problemsIn(answers);
        for (const auto& [site, granted, error] : answers) {
            if (error && error->kind() != ErrorKind::ReservationRefused) mayWorkLater_ = false;
            if (granted) held_[site.name] = *granted;
            if (granted && granted->startTime > window.start + kHold)
                problems.push_back(
                    {fmt::format("{}: it cannot start before {}", site.name, formatTime(*granted->startTime))});
        }
        return problems;
    }

    // `cause` is why. A booking that cannot be cancelled matters only if it may have been confirmed.
    void undo(std::vector<Problem> cause) {
        const auto answers = askAll(sitesWhere(true), [&](const ServiceAddress& site) {
            Service(site).cancelReservation(held_.at(site.name).reservationName, false);
            return true;
        });
        const bool leavesOne = std::ranges::any_of(answers, [&](const SiteAnswer<bool>& answer) {
            return answer.error && (hasBegunConfirming_ || !held_.at(answer.address.name).lapseTime);
        });
        std::ranges::copy(problemsIn(answers), std::back_inserter(cause));
        if (leavesOne) failWith(cause, "it may be left booked at some of the sites; " + wayOn());
        held_.clear();
    }

    void confirm() {
        noteIfInterrupted("gridgate: it may be confirmed at only some of the sites; " + wayOn());
        hasBegunConfirming_ = true;
        const auto answers = askAll(sites_, [&](const ServiceAddress& site) {
            const ReservationInfo& held = held_.at(site.name);
            return held.lapseTime ? Service(site).changeReservation(held.reservationName, {.confirms = true}) : held;
        });
        if (const std::vector<Problem> problems = problemsIn(answers); !problems.empty()) {
            undo(problems);
            failWith(problems, kNothingBooked);
        }
    }

    static constexpr size_t kSuffix = 8;  // random digits at the end of each round's key
    static constexpr const char* kNothingBooked = "nothing is booked at any site";

    const Addresses sites_;
    const ReservationRequest request_;
    const std::string key_;
    const std::string prefix_;
    const Seconds length_;
    std::map<std::string, ReservationInfo> held_;  // by site
    bool mayWorkLater_ = true;                     // every failure so far was a refusal
    bool hasBegunConfirming_ = false;
};

}  // namespace

std::vector<ReservationInfo> reserveAtAll(const Addresses& sites, const ReservationRequest& request,
                                          const Repetition& repetition) {
    return Coallocation(sites, request, repetition).run(!repetition.key.empty());
}

}  // namespace gridgate::client
