#include <random>

#include "support/rig.h"

namespace gridgate::test::planning {
namespace {

constexpr int64_t kHorizon = 40;

struct Calendar : Rig {
    explicit Calendar(std::mt19937& random) {
        const auto upTo = [&](int64_t most) { return std::uniform_int_distribution<int64_t>(1, most)(random); };
        for (int64_t number = upTo(3); number > 0; --number) {
            HostInfo& host = backend.hostList.emplace_back();
            host.hostName = fmt::format("n{}", number);
            host.state = HostState::up;
            host.cpuCount = upTo(4);
        }
        for (int64_t number = upTo(9); number > 0; --number) {
            const HostInfo& host = backend.hostList[upTo(std::ssize(backend.hostList)) - 1];
            ReservationInfo& info = backend.reservationList.emplace_back().info;
            info.reservationName = std::to_string(number);
            info.startTime = system.time() + Seconds(upTo(kHorizon));
            info.endTime = *info.startTime + Seconds(upTo(8));
            info.resources = {{host.hostName, upTo(*host.cpuCount)}};
        }
        pollCluster();
    }

    // By looking at every second.
    int64_t freeOn(const HostInfo& host, Interval time) {
        int64_t peak = 0;
        std::map<std::string, int64_t> met;
        for (Time moment = time.start; moment < time.end; moment += Seconds(1)) {
            int64_t taken = 0;
            for (const auto& [info, tag] : backend.reservationList) {
                if (info.resources[0].hostName == host.hostName &&
                    Interval{*info.startTime, *info.endTime}.holds(moment))
                    taken += met[info.reservationName] = *info.resources[0].slots;
            }
            peak = std::max(peak, taken);
        }
        int64_t sum = 0;
        for (const auto& [name, slots] : met) sum += slots;
        return std::max<int64_t>(*host.cpuCount - (backend.ability().pinsCpus ? sum : peak), 0);
    }

    bool fits(const ReservationRequest& request, Interval time) {
        int64_t all = 0;
        int64_t most = 0;
        for (const HostInfo& host : backend.hostList) {
            const int64_t free = freeOn(host, time);
            all += request.exclusive && free < host.cpuCount ? 0 : free;
            most = std::max(most, free);
        }
        return (request.hostCount ? most : all) >= request.slots;
    }
};

}  // namespace

TEST(aStartIsInAWindowExactlyIfThereIsRoomFromThen) {
    for (unsigned seed = 0; seed < 12; ++seed) {
        std::mt19937 random(seed);
        Calendar rig(random);
        const Time now = rig.system.time();
        for (int question = 0; question < 60; ++question) {
            rig.backend.ability().pinsCpus = question % 2 == 0;
            ReservationRequest request;
            request.slots = 1 + random() % 6;
            if (question % 3 == 1) request.exclusive = true;
            if (question % 3 == 2) request.hostCount = 1;
            const Seconds length(1 + random() % 9);
            const Interval span{now + Seconds(random() % 9), now + Seconds(kHorizon)};
            const Planner planner(rig.settings, rig.service->cluster, rig.service->jobs, now);
            const std::vector<Window> windows = planner.windows(request, length, span);
            for (Time start = now; start < span.end; start += Seconds(1)) {
                const Interval time{start, start + length};
                const auto holds = [&](const auto& each) { return each.start <= time.start && time.end <= each.end; };
                CHECK_EQUAL(std::ranges::any_of(windows, holds), holds(span) && rig.fits(request, time));
                if (request.hostCount) CHECK_EQUAL(planner.placed(request, time).has_value(), rig.fits(request, time));
            }
        }
    }
}

}  // namespace gridgate::test::planning
