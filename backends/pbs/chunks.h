// PBS's select statement. A chunk is a set of resources that must all be on one host.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"

namespace gridgate::pbs {

struct Chunks {
    int64_t count = 1;
    int64_t cpus = 1;       // of each, as is the next
    int64_t megabytes = 0;  // none are asked for if 0
    std::string terms{};    // the other resources, each as ":name=value"
    int64_t gpus = 0;       // of each; they are among the terms too
};

using Selection = std::vector<Chunks>;

// "2:ncpus=4:mem=512mb+1:ncpus=3"
std::string selectText(const Selection& selection);

// The terms that choose a platform. Throws an Error about the element that PBS cannot express.
std::string platformTerms(const std::string& architecture, const std::string& operatingSystem,
                          const PbsSettings& settings);

// The hosts among which gridgate chooses, since a chunk can name only one.
struct HostChoice {
    KnownHosts known{};
    std::set<std::string> candidates{};  // all that are known, if empty
    std::string architecture{};
    std::string operatingSystem{};
    Bytes leastMemory{};
    std::map<std::string, int64_t> takenCpus{};
    std::string gpuModel{};
};

struct Room {
    std::string host;
    std::optional<int64_t> cpus{};
    std::optional<Bytes> memory{};
    std::optional<int64_t> gpus{};  // of the model that is wanted
};

// Those that suit, the most promising first. Without a list of hosts, all candidates, with no known size.
std::vector<Room> roomsFor(const HostChoice& choice);

// Gives each chunk a host; with `scatter`, one of its own. Nothing if they do not all fit.
std::optional<Selection> pinned(const Selection& selection, std::vector<Room> rooms, bool scatter);

}  // namespace gridgate::pbs
