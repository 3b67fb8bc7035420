#include "backends/gridengine/cluster_parser.h"

#include "backends/gridengine/formats.h"

namespace gridgate::gridengine {
namespace {

// In E and W, some of a reservation's hosts are out of order; the first has started and the second has not.
const std::map<std::string, ReservationState> kReservationStates = {
    {"w", ReservationState::Waiting}, {"W", ReservationState::Waiting}, {"r", ReservationState::Active},
    {"E", ReservationState::Active},  {"x", ReservationState::Ended},   {"d", ReservationState::Cancelled}};

// "8,[node1=4]" is 8 except on one host.
std::string usualValue(const Object& queue, const std::string& key) {
    return std::string(split(valueOf(queue, key), ",").front());
}

// Later versions add a fraction of a second.
std::optional<Time> utcTimeIn(const xml::Element& element, std::string_view name) {
    return parseTime(element.childText(name) + "Z");
}

void addGrantedSlots(const xml::Element& element, ReservationInfo& info) {
    std::map<std::string, int64_t> byHost;
    for (const xml::Element& granted : itemsOf(element, "granted_slots_list")) {
        const int64_t slots = parseNumber<uint32_t>(granted.attribute("slots")).value_or(0);
        byHost[hostOf(granted.attribute("queue_instance"))] += slots;
    }
    for (const xml::Element& granted : itemsOf(element, "exec_queue_list")) {  // as Open Cluster Scheduler 9.1 has it
        byHost[hostOf(granted.childText("queue_instance"))] +=
            parseNumber<uint32_t>(granted.childText("slots")).value_or(0);
    }
    for (const auto& [host, slots] : byHost) info.resources.push_back({host, slots});
}

}  // namespace

Parsed<QueueInfo> parseQueues(std::string_view output) {
    const xml::Element root = documentIn(output);
    Parsed<QueueInfo> parsed{.saysEmpty = root.name == "job_info" && root.children.empty()};
    for (const xml::Element& summary : root.children) {
        if (summary.name != "cluster_queue_summary") continue;
        const auto slots = [&](std::string_view name) -> int64_t {
            return parseNumber<uint32_t>(summary.childText(name)).value_or(0);
        };
        QueueInfo& queue = parsed.records.emplace_back();
        queue.queueName = summary.childText("name");
        queue.maxJobs = slots("total");
        // A queue that is only overloaded still takes jobs.
        queue.queueEnabled =
            slots("total") > slots("manual_intervention") + slots("disabled_calendar") + slots("suspend_calendar");
        queue.additionalInfo = {{"used_slots", summary.childText("used")},
                                {"reserved_slots", summary.childText("resv")}};
    }
    return parsed;
}

void addQueueSettings(std::string_view output, std::vector<QueueInfo>& queues) {
    std::map<std::pair<int64_t, std::string>, QueueInfo*> bySequence;
    for (const Object& settings : objectsIn(output, "qname")) {
        const auto queue = std::ranges::find(queues, valueOf(settings, "qname"), &QueueInfo::queueName);
        if (queue == queues.end()) continue;
        queue->walltime = durationOf(usualValue(settings, "h_rt"));
        queue->queuePriority = parseNumber(usualValue(settings, "priority"));
        queue->isDefault = false;
        for (const char* key : {"seq_no", "qtype", "hostlist", "slots", "pe_list", "user_lists", "projects"}) {
            const std::string value = valueOf(settings, key);
            if (!value.empty() && value != "NONE") queue->additionalInfo.push_back({key, oneLine(value)});
        }
        bySequence[{parseNumber(usualValue(settings, "seq_no")).value_or(0), queue->queueName}] = &*queue;
    }
    if (!bySequence.empty()) bySequence.begin()->second->isDefault = true;
}

Parsed<SchedulerReservation> parseReservations(std::string_view output) {
    const xml::Element root = documentIn(output);
    Parsed<SchedulerReservation> parsed;
    for (const xml::Element& element : root.children) {
        if (element.name != "ar_summary") continue;
        SchedulerReservation reservation{.tag = tagIn(element.childText("name"))};
        ReservationInfo& info = reservation.info;
        info.reservationName = element.childText("id");
        info.label = oneLine(element.childText("name"));
        info.owner = element.childText("owner");
        info.startTime = utcTimeIn(element, "start_time");
        info.endTime = utcTimeIn(element, "end_time");
        const auto state = kReservationStates.find(element.childText("state"));
        if (state != kReservationStates.end()) info.state = state->second;
        addGrantedSlots(element, info);
        for (const xml::Element& entry : itemsOf(element, "acl_list")) {
            const std::string name = entry.attribute("user");
            if (name.starts_with('@')) info.groups.push_back(name.substr(1));
            if (!name.starts_with('@')) info.users.push_back(name);
        }
        if (parseNumber(info.reservationName) && info.startTime) {
            parsed.records.push_back(std::move(reservation));
        } else {
            parsed.unreadable.push_back("reservation " + info.reservationName);
        }
    }
    parsed.saysEmpty = root.name == "qrstat" && parsed.records.empty() && parsed.unreadable.empty();
    return parsed;
}

std::optional<std::string> parseGrant(std::string_view output) {
    for (const std::string_view line : split(output, "\n")) {
        const Strings parts = words(line);
        const bool grants = line.starts_with("Your advance reservation ") && contains(line, " has been granted");
        if (grants && parseNumber(parts[3])) return parts[3];
    }
    return std::nullopt;
}

}  // namespace gridgate::gridengine
