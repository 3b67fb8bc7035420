#include "backends/lsf/queue_parser.h"

#include <utility>

#include "backends/lsf/formats.h"

namespace gridgate::lsf {
namespace {

void addStatistics(const Fields& row, QueueInfo& queue) {
    queue.queuePriority = parseNumber<int32_t>(row["PRIO"]);
    queue.maxJobs = countIn(row["MAX"]);
    if (!row["STATUS"].empty()) queue.queueEnabled = row["STATUS"].starts_with("Open");
    for (const char* name : {"STATUS", "JL/U", "JL/P", "JL/H"}) {
        if (!row[name].empty()) queue.additionalInfo.push_back({name, row[name]});
    }
}

// Each value starts with a number: "0 M", "2880.0 min of HOST". One limit alone may have several.
Fields limitsIn(const Strings& names, const Strings& row) {
    Strings values;
    for (size_t i = 0; i < row.size(); ++i) {
        const bool startsValue = i == 0 || (row[i - 1] != "of" && (amountIn(row[i]) || durationIn(row[i])));
        if (startsValue) values.push_back(row[i]);
        if (!startsValue) values.back() += " " + row[i];
    }
    return values.size() == names.size() || names.size() == 1 ? underHeadings(names, values) : Fields();
}

void addLimits(const Fields& limits, bool areDefaults, QueueInfo& queue) {
    for (const auto& [name, value] : limits.all()) {
        if (name == "RUNLIMIT" && !areDefaults) queue.walltime = durationIn(value);
        queue.additionalInfo.push_back({areDefaults ? "DEFAULT " + name : name, value});
    }
}

// "all ~ann", or "ann bob". A name that ends in / is a user group's, whose members this listing does not tell.
std::vector<AccessList> accessListsIn(const Strings& users) {
    const auto isUser = [](std::string_view name) { return madeOf(name, "._-$"); };
    AccessList access;
    if (isAmong("all", users)) {
        for (const std::string& word : users) {
            if (word.starts_with('~') && isUser(word.substr(1))) access.deniedUsers.push_back(word.substr(1));
        }
    } else if (std::ranges::all_of(users, isUser)) {
        access.allowedUsers = users;
    }
    if (access == AccessList{}) return {};
    return {access};
}

}  // namespace

Parsed<QueueInfo> parseQueues(std::string_view text) {
    Parsed<QueueInfo> parsed;
    Strings above;
    bool inDefaults = false;
    bool hasDefault = false;
    for (const std::string_view line : split(text, "\n")) {
        const Strings row = words(line);
        const Strings headings = std::exchange(above, row);
        if (row.size() == 2 && line.starts_with("QUEUE:")) {
            parsed.records.emplace_back().queueName = row[1];
            parsed.records.back().isDefault = inDefaults = false;
        }
        if (row.empty() || parsed.records.empty()) continue;
        QueueInfo& queue = parsed.records.back();
        const std::string rest = join({row.begin() + 1, row.end()}, " ");
        const auto isLimit = [](const std::string& name) { return name.ends_with("LIMIT"); };
        // Of several default queues, LSF tries the first.
        if (!hasDefault && (contains(line, "is the default queue") || contains(line, "one of the default queues")))
            queue.isDefault = hasDefault = true;
        if (row[0] == "--") {
            queue.additionalInfo.push_back({"DESCRIPTION", rest});
        } else if (row[0] == "HOSTS:" || row[0] == "USERS:") {
            queue.additionalInfo.push_back({row[0].substr(0, row[0].size() - 1), rest});
            if (row[0] == "USERS:") queue.accessLists = accessListsIn(words(rest));
        } else if (rest == "LIMITS:") {
            inDefaults = row[0] == "DEFAULT";
        } else if (!headings.empty() && headings[0] == "PRIO") {
            addStatistics(underHeadings(headings, row), queue);
        } else if (!headings.empty() && std::ranges::all_of(headings, isLimit)) {
            addLimits(limitsIn(headings, row), inDefaults, queue);
        }
    }
    return parsed;
}

}  // namespace gridgate::lsf
