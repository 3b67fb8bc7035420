// Reads hosts from qhost, and adds what they have of features, consumables and quotas.
#pragma once

#include "backends/command/parsed.h"
#include "backends/gridengine/formats.h"
#include "config/settings.h"
#include "model/info.h"

namespace gridgate::gridengine {

struct Host {
    HostInfo info{};
    std::map<std::string, double> remaining{};  // of each consumable, the host's or the whole cluster's
    Strings maybeTrue{};                        // qhost prints a boolean that is true just as it does the number 1
    Object values{};                            // of its resources, as qhost prints them
};

// From `qhost -q -F -xml`.
Parsed<Host> parseHosts(std::string_view output);

// Each host's complex_values, and those of "global", from `qconf -se`.
using Capacities = std::map<std::string, Object>;
Capacities parseCapacities(std::string_view output);

// The complexes that are boolean, requestable and not consumable, from `qconf -sc`. Both this and parseCapacities()
// take the output of one qconf that has -sc as its last option.
Strings parseBooleans(std::string_view output);

// Those of the booleans that are true on the host.
Strings featuresOf(const Host& host, const Strings& booleans);

struct Quota {
    ResourceUse use{};
    std::string resource{};
    bool coversEveryone = true;
    Strings hosts{};  // patterns, of which "!" negates one; none for all
    Strings queues{};
};

// From `qquota -xml`, which lists only the rules that are in use.
Parsed<Quota> parseQuotas(std::string_view output);

// The members of each "@group" that a quota names.
using HostGroups = std::map<std::string, Strings>;

HostInfo completed(Host host, const Capacities& capacities, const std::vector<Quota>& quotas, const HostGroups& groups,
                   const GridEngineSettings& settings);

}  // namespace gridgate::gridengine
