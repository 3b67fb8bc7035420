// Facts and figures about this host.
#pragma once

#include "model/info.h"
#include "system/system.h"

namespace gridgate {

// What does not change: the name, architecture, operating system, CPU count and memory.
HostInfo describeMachine();

// Reads the figures that change. Rates cover the time since the previous reading. For one thread at a time.
class MachineGauge {
public:
    HostInfo read(Moment now);

private:
    struct Counters {
        Moment at;
        double busyTicks = 0;
        double allTicks = 0;
        double pagesSwapped = 0;
    };

    void updateRates(Moment now);

    std::optional<Counters> previous_;
    std::optional<double> utilization_;
    std::optional<double> paging_;
};

}  // namespace gridgate
