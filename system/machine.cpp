#include "system/machine.h"

#include <sched.h>
#include <sys/utsname.h>

#include <cmath>
#include <cstdlib>

#include "model/architecture.h"

namespace gridgate {
namespace {

// The first number on the line of a /proc table that starts with `label`.
std::optional<double> figure(std::string_view table, std::string_view label) {
    for (std::string_view line : split(table, "\n")) {
        if (!line.starts_with(label)) continue;
        for (const std::string& word : words(line.substr(label.size()))) {
            if (const auto number = parseNumber<double>(word)) return number;
        }
    }
    return std::nullopt;
}

std::optional<Bytes> kibibytes(std::string_view table, std::string_view label) {
    const std::optional<double> amount = figure(table, label);
    return amount ? std::optional(Bytes{std::llround(*amount) * kKiB}) : std::nullopt;
}

double hundredths(double value) {
    return std::round(value * 100) / 100;
}

}  // namespace

HostInfo describeMachine() {
    utsname names{};
    cpu_set_t cpus{};
    if (::uname(&names) != 0 || ::sched_getaffinity(0, sizeof cpus, &cpus) != 0) failWithErrno("describe", "this host");
    HostInfo host;
    host.hostName = names.nodename;
    host.cpuArch = architectureOfMachine(names.machine);
    host.osName = lowerCase(names.sysname);
    host.cpuCount = CPU_COUNT(&cpus);
    host.totalMemory = kibibytes(readFile("/proc/meminfo"), "MemTotal:");
    return host;
}

HostInfo MachineGauge::read(Moment now) {
    HostInfo host = describeMachine();
    if (const auto speed = figure(readFile("/proc/cpuinfo"), "cpu MHz")) host.cpuSpeed = std::llround(*speed * 1e6);

    const std::string memory = readFile("/proc/meminfo");
    host.freeMemory = kibibytes(memory, "MemAvailable:");
    host.freeSwap = kibibytes(memory, "SwapFree:");
    host.totalSwap = kibibytes(memory, "SwapTotal:");

    if (double loads[3]; ::getloadavg(loads, 3) == 3) {
        host.queueLength1M = hundredths(loads[0]);
        host.queueLength15M = hundredths(loads[2]);
    }
    updateRates(now);
    host.cpuUtilization = utilization_;
    host.pagingActivity = paging_;
    return host;
}

void MachineGauge::updateRates(Moment now) {
    if (previous_ && now - previous_->at < Seconds(1)) return;  // too few ticks to tell
    Counters counters{now};
    const Strings cpu = words(split(readFile("/proc/stat"), "\n").front());
    constexpr size_t kIdle = 4, kIoWait = 5, kSteal = 8;
    for (size_t column = 1; column <= kSteal && column < cpu.size(); ++column) {
        const double ticks = parseNumber<double>(cpu[column]).value_or(0);
        counters.allTicks += ticks;
        if (column != kIdle && column != kIoWait) counters.busyTicks += ticks;
    }
    const std::string paging = readFileIfAny("/proc/vmstat").value_or("");
    counters.pagesSwapped = figure(paging, "pswpin").value_or(0) + figure(paging, "pswpout").value_or(0);

    if (previous_ && counters.allTicks > previous_->allTicks) {
        const double busy = (counters.busyTicks - previous_->busyTicks) / (counters.allTicks - previous_->allTicks);
        const std::chrono::duration<double> elapsed = now - previous_->at;
        utilization_ = hundredths(std::clamp(busy, 0.0, 1.0));
        paging_ = hundredths((counters.pagesSwapped - previous_->pagesSwapped) / elapsed.count());
    }
    previous_ = counters;
}

}  // namespace gridgate
