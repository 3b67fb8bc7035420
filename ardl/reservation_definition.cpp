#include "ardl/reservation_definition.h"

#include "jsdl/namespaces.h"
#include "jsdl/platform.h"
#include "jsdl/range.h"
#include "xml/parser.h"
#include "xml/reader.h"
#include "xml/writer.h"

namespace gridgate::ardl {
namespace {

using xml::Element;

constexpr Seconds kLongestProvisional = std::chrono::days(7);

void checkEndsInTime(const Element& element, const TimeWindow& window) {
    const Time end = window.duration ? window.start.value_or(Time()) + *window.duration : window.end.value_or(Time());
    if (end > kLatestEnd) element.reject("ends too late; it must end by {}", formatTime(kLatestEnd));
}

void checkWindow(const Element& element, const TimeWindow& window) {
    if (!window.end && !window.duration) element.reject("needs an EndTime or a Duration");
    checkEndsInTime(element, window);
    if (!window.start || !window.end) return;
    const Seconds length = *window.end - *window.start;
    if (length <= Seconds(0)) element.child("EndTime")->reject("must be after StartTime");
    if (window.duration > length) {
        element.child("Duration")
            ->reject("is {}, longer than the {} from StartTime to EndTime", readable(*window.duration),
                     readable(length));
    }
}

void readWindow(xml::Reader& reader, const Element& element, TimeWindow& window) {
    reader.readChildren(element, {{{element.uri},
                                   {{"StartTime", xml::into(window.start, xml::dateTime)},
                                    {"EndTime", xml::into(window.end, xml::dateTime)},
                                    {"Duration", xml::into(window.duration, xml::duration)}}}});
    reader.ifFaultless([&] { checkWindow(element, window); });
}

// These names become arguments of an operator's command.
xml::Rule accountRule(std::string_view element, std::set<std::string>& names) {
    const auto add = [&names](const Element& inner) {
        const std::string name = xml::token(inner);
        if (!isAccountName(name)) inner.reject("\"{}\" is not a valid name", excerpt(name));
        names.insert(name);
    };
    return {.name = element, .read = add, .repeats = true};
}

void readResources(xml::Reader& reader, const Element& element, ReservationRequest& request) {
    const std::vector<xml::Rule> rules = {
        {"ReservedSlotsCount", reader.into(request.slots, jsdl::leastCount)},
        {"AdditionalReservedSlotsCount", reader.into(request.additionalSlots, jsdl::leastWholeNumber)},
        {"CandidateHosts", reader.into(request.hosts, jsdl::candidateHosts)},
        {"IndividualPhysicalMemory", reader.into(request.memoryPerHost, jsdl::leastSize)},
        {"IndividualSwapMemory", reader.into(request.swapPerHost, jsdl::leastSize)},
        {"CPUArchitecture", reader.into(request.architecture, jsdl::architectureName)},
        {"OperatingSystem", reader.into(request.operatingSystem, jsdl::operatingSystemName)},
        {"ExclusiveExecution", xml::into(request.exclusive, xml::boolean)},
        accountRule("UserName", request.users),
        accountRule("GroupName", request.groups),
        {.name = "Identity", .read = xml::addTo(request.identities), .repeats = true},
        {"Queue", xml::into(request.queue, xml::token)},
        {"TotalResourceCount", reader.into(request.hostCount, jsdl::leastCount)},
        {"Gpus", reader.into(request.gpus, jsdl::leastCount)},
        {"GpuModel", xml::into(request.gpuModel, xml::token)},
        {.name = "FileSystem", .read = xml::unsupported(), .repeats = true, .emptyMatters = true},
        {.name = "NativeResource", .read = xml::unsupported(), .repeats = true, .emptyMatters = true},
    };
    reader.readChildren(element, {{{element.uri, jsdl::kJsdl}, rules}});
}

void readDescription(xml::Reader& reader, const Element& element, ReservationRequest& request) {
    const auto identification = [&](const Element& inner) {
        reader.readChildren(inner, {{{inner.uri},
                                     {{"ReservationName", xml::into(request.name, xml::token)},
                                      {"Project", xml::into(request.project, xml::token)}}}});
    };
    reader.readChildren(element,
                        {{{element.uri},
                          {{"ReservationIdentification", identification},
                           {"TimeWindow", [&](const Element& inner) { readWindow(reader, inner, request.window); }},
                           {"Provisional", xml::into(request.provisional, xml::duration)},
                           {"Resources", [&](const Element& inner) { readResources(reader, inner, request); }}}}});
}

void checkComplete(const Element& definition, const ReservationRequest& request) {
    if (request.window == TimeWindow{}) definition.reject("needs a TimeWindow, with an EndTime or a Duration");
    if (!request.slots && request.hosts.empty() && !request.needsPlacing())
        definition.reject("needs a ReservedSlotsCount or CandidateHosts");
    if (!request.slots && request.additionalSlots > 0) {
        definition.find("AdditionalReservedSlotsCount")->reject("needs a ReservedSlotsCount to add to");
    }
    if (request.additionalSlots > 0 && request.needsPlacing())
        definition.find("AdditionalReservedSlotsCount")->reject("cannot go with GPUs or a number of hosts; remove it");
    if (!request.gpuModel.empty() && !request.gpus) definition.find("GpuModel")->reject("needs a number of Gpus");
    if (request.provisional > kLongestProvisional)
        definition.find("Provisional")->reject("may be at most {}", readable(kLongestProvisional));
}

}  // namespace

ReservationRequest read(const Element& reservationDefinition, const Strings& ignoredNamespaces) {
    if (reservationDefinition.name != "ReservationDefinition") {
        reservationDefinition.reject("is not ARDL; a reservation is a ReservationDefinition");
    }
    ReservationRequest request;
    xml::Reader reader(ignoredNamespaces);
    const auto description = [&](const Element& element) { readDescription(reader, element, request); };
    reader.readChildren(reservationDefinition,
                        {{{reservationDefinition.uri}, {{"ReservationDescription", description}}}});
    reader.ifFaultless([&] { checkComplete(reservationDefinition, request); });
    reader.finish();
    return request;
}

xml::Element definitionOf(const ReservationRequest& request) {
    xml::Writer out;
    const auto text = [&](const char* name, const std::string& value) {
        if (value != wellFormed(value))
            failElement(ErrorKind::Invalid, name, "has a control character or is not UTF-8, which ARDL cannot carry");
        out.leafIfAny(name, value);
    };
    const auto texts = [&](const char* name, const std::set<std::string>& values) {
        for (const std::string& value : values) text(name, value);
    };
    const auto number = [&](const char* name, std::optional<int64_t> value) {
        if (value) out.leaf(name, std::to_string(*value));
    };
    const auto size = [&](const char* name, const std::optional<MinimumSize>& value) {
        if (value) number(name, value->least().count);
    };
    out.open("ReservationDefinition").attribute("xmlns", kArdl).open("ReservationDescription");
    out.open("ReservationIdentification");
    text("ReservationName", request.name);
    text("Project", request.project);

    const auto& [start, end, duration] = request.window;
    out.close().open("TimeWindow");
    if (start) out.leaf("StartTime", formatTime(*start));
    if (end) out.leaf("EndTime", formatTime(*end));
    if (duration) out.leaf("Duration", xsdDuration(*duration));

    out.close().open("Resources");
    if (!request.hosts.empty()) out.open("CandidateHosts");
    texts("HostName", request.hosts);
    if (!request.hosts.empty()) out.close();
    number("ReservedSlotsCount", request.slots);
    if (request.additionalSlots > 0) number("AdditionalReservedSlotsCount", request.additionalSlots);
    size("IndividualPhysicalMemory", request.memoryPerHost);
    size("IndividualSwapMemory", request.swapPerHost);
    text("CPUArchitecture", request.architecture);
    text("OperatingSystem", request.operatingSystem);
    if (request.exclusive) out.leaf("ExclusiveExecution", *request.exclusive ? "true" : "false");
    texts("UserName", request.users);
    texts("GroupName", request.groups);
    texts("Identity", request.identities);
    text("Queue", request.queue);
    number("TotalResourceCount", request.hostCount);
    number("Gpus", request.gpus);
    text("GpuModel", request.gpuModel);
    out.close();
    if (request.provisional) out.leaf("Provisional", xsdDuration(*request.provisional));
    return xml::parse(out.finish(), xml::kNoLimits);
}

}  // namespace gridgate::ardl
