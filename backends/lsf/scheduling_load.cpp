#include "backends/lsf/scheduling_load.h"

#include <fmt/core.h>

#include "backends/backend.h"

namespace gridgate::lsf {
namespace {

constexpr std::pair<std::string_view, Fields SchedulingLoad::*> kLoadRows[] = {
    {"Total", &SchedulingLoad::left},
    {"Reserved", &SchedulingLoad::reserved},
    {"loadSched", &SchedulingLoad::loadSched},
    {"loadStop", &SchedulingLoad::loadStop},
};

std::string unmarked(std::string value) {
    std::erase(value, '*');
    return value;
}

// Empty if the memory is not short, or would be so without the reservations too.
std::string shortageByReservations(const SchedulingLoad& load, const HostInfo& host) {
    const std::optional<Bytes> left = sizeIn(load.left["mem"]);
    const std::optional<Bytes> threshold = sizeIn(load.loadSched["mem"]);
    if (!left || !threshold || *left > *threshold || host.reservedMemory <= Bytes{}) return "";
    if (host.freeMemory.value_or(Bytes{left->count + host.reservedMemory->count}) < *threshold) return "";
    return fmt::format(
        "reservations took its memory below the loadSched threshold of {}: {} is reserved, and {} is left",
        readable(*threshold), readable(*host.reservedMemory), readable(*left));
}

Strings thresholdsPassed(const SchedulingLoad& load, const HostInfo& host) {
    Strings causes;
    for (const auto& [index, value] : load.left.all()) {
        const std::string sched = load.loadSched[index];
        const std::string stop = load.loadStop[index];
        if (!contains(join({value, sched, stop}, ""), "*")) continue;
        std::string cause = index == "mem" ? shortageByReservations(load, host) : "";
        if (cause.empty()) {
            cause = fmt::format("{} is {}, past its {} threshold", index, unmarked(value),
                                sched.empty() && !stop.empty() ? "loadStop" : "loadSched");
            if (!(sched + stop).empty()) cause += " of " + unmarked(sched.empty() ? stop : sched);
        }
        causes.push_back(cause);
    }
    return causes;
}

}  // namespace

Parsed<SchedulingLoad> parseSchedulingLoads(std::string_view text) {
    constexpr std::string_view kComment = "ADMIN ACTION COMMENT:";
    Parsed<SchedulingLoad> parsed;
    Strings headings;  // a site with many indices has several blocks of rows, each under its own
    for (const std::string_view line : split(text, "\n")) {
        const Strings row = words(line);
        if (row.size() == 2 && row[0] == "HOST") parsed.records.push_back({row[1]});
        if (row.empty() || parsed.records.empty()) continue;
        SchedulingLoad& load = parsed.records.back();
        const bool isComment = trim(line).starts_with(kComment);
        if (isComment) load.comment = trim(trim(line).substr(kComment.size()));
        // Reopening depends on gridgate's own note, so that is also read from a layout that is not known.
        if (const size_t mark = line.find(kClosedByUs);
            mark != std::string_view::npos && (!isComment || load.comment.find(kClosedByUs) <= 1)) {
            load.comment = trim(split(line.substr(mark), "\"").front());
        }
        const auto member = lookUp(kLoadRows, row[0]);
        if (!member) headings = row;
        if (!member || row.size() != headings.size() + 1) continue;
        for (size_t i = 0; i < headings.size(); ++i) (load.**member).add(headings[i], row[i + 1]);
    }
    return parsed;
}

void addSchedulingLoad(const SchedulingLoad& load, HostInfo& host) {
    host.reservedMemory = sizeIn(load.reserved["mem"]);
    for (ResourceUse& index : host.additionalResources) index.used = amountIn(load.reserved[index.name]);
    // Not maxmem less what is reserved: LSF takes a job's use of memory off its reservation.
    host.unreservedMemory = sizeIn(load.left["mem"]);
    if (const std::optional<Bytes> left = host.unreservedMemory)
        host.additionalResources.push_back({"mem_after_reservations", static_cast<double>(left->count)});

    if (host.nativeState == "closed_Busy") {
        if (const Strings causes = thresholdsPassed(load, host); !causes.empty()) host.reason = join(causes, "; ");
    }
    if (host.nativeState == "closed_Adm" && load.comment.starts_with(kClosedByUs)) {
        host.reason = load.comment;
    } else if (host.state == HostState::offline && !load.comment.empty()) {
        host.reason += ": " + load.comment;
    }
}

}  // namespace gridgate::lsf
