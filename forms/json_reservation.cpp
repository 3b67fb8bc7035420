#include "forms/json_reservation.h"

namespace gridgate::forms {
namespace {

void completeReservation(const JsonValue& reservation, xml::Element& /*description*/) {
    if (!reservation.member("Duration") && !reservation.member("EndTime"))
        reservation.rejectLackOf("Duration", "give that, or an EndTime");
    const auto has = [&](const char* name) { return reservation.member(name).has_value(); };
    if (!has("Slots") && !has("CandidateHosts") && !has("Hosts") && !has("Gpus"))
        reservation.rejectLackOf("Slots", "give that, or Hosts, Gpus or CandidateHosts to have whole hosts");
}

// clang-format off
constexpr Member kMembers[] = {
    {"Label",           Type::Text,     "ardl:ReservationIdentification/ardl:ReservationName", "Your own name for it"},
    {"Project",         Type::Text,     "ardl:ReservationIdentification/ardl:Project",         "The project that it is for"},
    {"StartTime",       Type::Time,     "ardl:TimeWindow/ardl:StartTime", "Without this, it starts as soon as it fits"},
    {"EndTime",         Type::Time,     "ardl:TimeWindow/ardl:EndTime",   "With a Duration too, it takes the earliest fit before this"},
    {"Duration",        Type::Duration, "ardl:TimeWindow/ardl:Duration",  "It is needed unless there is an EndTime"},
    {"CandidateHosts",  Type::Names,    "ardl:Resources/ardl:CandidateHosts/ardl:HostName",
     "The hosts that it may be on. Without Slots, it takes all of them whole."},
    {"Slots",           Type::Count,    "ardl:Resources/ardl:ReservedSlotsCount",           "CPU slots"},
    {"AdditionalSlots", Type::Count,    "ardl:Resources/ardl:AdditionalReservedSlotsCount", "Further slots, if they are free"},
    {"MemoryPerHost",   Type::Size,     "ardl:Resources/ardl:IndividualPhysicalMemory",     "Memory on each host"},
    {"SwapPerHost",     Type::Size,     "ardl:Resources/ardl:IndividualSwapMemory",         "Swap space on each host"},
    {"Architecture",    Type::Name,     "ardl:Resources/ardl:CPUArchitecture",              "Such as x86_64"},
    {"OperatingSystem", Type::Name,     "ardl:Resources/ardl:OperatingSystem",              "Such as LINUX"},
    {"Exclusive",       Type::Flag,     "ardl:Resources/ardl:ExclusiveExecution",           "Whether it has its hosts alone"},
    {"Users",           Type::Names,    "ardl:Resources/ardl:UserName",                     "Other accounts that may use it"},
    {"Groups",          Type::Names,    "ardl:Resources/ardl:GroupName",                    "Groups that may use it"},
    {"Identities",      Type::Names,    "ardl:Resources/ardl:Identity",                     "People who may use it, whatever their accounts"},
    {"Queue",           Type::Name,     "ardl:Resources/ardl:Queue",                        "The queue whose hosts it is on"},
    {"Hosts",           Type::Count,    "ardl:Resources/ardl:TotalResourceCount",           "The number of hosts"},
    {"Gpus",            Type::Count,    "ardl:Resources/ardl:Gpus",                         "GPUs in all. It takes their hosts whole."},
    {"GpuModel",        Type::Name,     "ardl:Resources/ardl:GpuModel",                     "Their model"},
    {"Provisional",     Type::Duration, "ardl:Provisional", "It lapses after this long, unless it is confirmed"},
};
// clang-format on

constexpr Form kForm{"Reservation", kMembers, completeReservation};

}  // namespace

const Form& reservationForm() {
    return kForm;
}

void withJsonReservation(std::string_view text, int64_t nesting, const std::function<void(const xml::Element&)>& use) {
    const JsonTree tree = parseJson(text, nesting);
    const FilledForm filled(kForm, {tree, "a reservation"}, "ardl:ReservationDefinition/ardl:ReservationDescription");
    try {
        use(filled.document());
    } catch (const Error& error) {
        throw filled.reworded(error);
    }
}

ReservationChange readJsonChange(std::string_view text, int64_t nesting) {
    const JsonTree tree = parseJson(text, nesting);
    return readRecord<ReservationChange>({tree, "a change"});
}

}  // namespace gridgate::forms
