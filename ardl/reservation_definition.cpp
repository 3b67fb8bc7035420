#include "ardl/reservation_definition.h"

#include "jsdl/namespaces.h"
#include "jsdl/platform.h"
#include "jsdl/range.h"
#include "xml/reader.h"

namespace gridgate::ardl {
namespace {

using xml::Element;

// A reservation's end is rounded up and stored, and a time after the year 9999 could not be read back.
void checkEndsInTime(const Element& element, const TimeWindow& window) {
    constexpr Time kLatestEnd = std::chrono::sys_days(std::chrono::year(9999) / 1 / 1);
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
        if (!madeOf(name, "._-@") || name.starts_with('-')) inner.reject("\"{}\" is not a valid name", excerpt(name));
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
                           {"Resources", [&](const Element& inner) { readResources(reader, inner, request); }}}}});
}

void checkComplete(const Element& definition, const ReservationRequest& request) {
    if (request.window == TimeWindow{}) definition.reject("needs a TimeWindow, with an EndTime or a Duration");
    if (!request.slots && request.hosts.empty()) definition.reject("needs a ReservedSlotsCount or CandidateHosts");
    if (!request.slots && request.additionalSlots > 0) {
        definition.find("AdditionalReservedSlotsCount")->reject("needs a ReservedSlotsCount to add to");
    }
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

}  // namespace gridgate::ardl
