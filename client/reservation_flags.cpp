#include "client/reservation_flags.h"

#include "ardl/reservation_definition.h"
#include "client/document_files.h"
#include "client/time_flags.h"
#include "xml/parser.h"

namespace gridgate::client {
namespace {

std::optional<MinimumSize> sizeFlag(std::string_view flag, const std::string& text) {
    if (text.empty()) return std::nullopt;
    const std::optional<Bytes> size = parseNumber(text) ? std::nullopt : parseSize(text);
    if (!size)
        fail(ErrorKind::Invalid, "{} is \"{}\"; give a size with its unit, such as 512M or 8GiB", flag, excerpt(text));
    return MinimumSize{*size};
}

void addGpus(const std::string& text, ReservationRequest& request) {
    if (text.empty()) return;
    const size_t colon = text.rfind(':');
    request.gpus = parseNumber(text.substr(colon + 1));
    if (colon != std::string::npos) request.gpuModel = text.substr(0, colon);
    if (request.gpus < 1)
        fail(ErrorKind::Invalid, "--gpus is \"{}\"; give N or MODEL:N, such as a100:2", excerpt(text));
}

}  // namespace

xml::Element reservationFromFlags(const ReservationFlags& flags) {
    const bool hasSize = flags.slots || flags.hostCount || !flags.hosts.empty() || !flags.gpus.empty();
    if (!hasSize || (flags.duration.empty() && flags.end.empty()))
        fail(ErrorKind::Invalid, "give an ARDL file, or --slots and --duration");
    if (flags.name != wellFormed(flags.name)) {
        fail(ErrorKind::Invalid, "the name \"{}\" has a control character or is not UTF-8, which ARDL cannot carry",
             excerpt(flags.name));
    }
    ReservationRequest request;
    request.name = flags.name;
    request.project = flags.project;
    request.window = {timeFlag("--start", flags.start == "now" ? "" : flags.start), timeFlag("--end", flags.end),
                      secondsFlag("--duration", flags.duration)};
    request.provisional = secondsFlag("--provisional", flags.provisional);
    request.slots = flags.slots;
    request.additionalSlots = flags.additionalSlots.value_or(0);
    request.hosts = {flags.hosts.begin(), flags.hosts.end()};
    request.hostCount = flags.hostCount;
    request.queue = flags.queue;
    addGpus(flags.gpus, request);
    request.memoryPerHost = sizeFlag("--memory", flags.memory);
    request.swapPerHost = sizeFlag("--swap", flags.swap);
    request.architecture = flags.architecture;
    request.operatingSystem = flags.operatingSystem;
    request.exclusive = flags.exclusive;
    request.users = {flags.users.begin(), flags.users.end()};
    request.groups = {flags.groups.begin(), flags.groups.end()};
    request.identities = {flags.identities.begin(), flags.identities.end()};
    return ardl::definitionOf(request);
}

xml::Element reservationFrom(const std::string& file, const ReservationFlags& flags) {
    if (file.empty()) return reservationFromFlags(flags);
    if (flags != ReservationFlags{}) fail(ErrorKind::Invalid, "give an ARDL file or flags, not both");
    xml::Element definition;
    aboutFile(file, [&] {
        definition = xml::parse(readInput(file), {.nesting = 1000});
        if (definition.name != "ReservationDefinition")
            definition.reject("is not ARDL; a reservation is a ReservationDefinition");
    });
    return definition;
}

ReservationChange changeFromFlags(const ReservationFlags& flags) {
    const ReservationFlags changeable{flags.start, flags.end,        flags.duration,       flags.slots,
                                      flags.users, flags.identities, flags.isForNobodyElse};
    if (flags != changeable || flags == ReservationFlags{})
        fail(ErrorKind::Invalid,
             "--change takes some of --start, --end, --duration, --slots and the flags for who may use it");
    ReservationChange change{timeFlag("--start", flags.start), timeFlag("--end", flags.end),
                             secondsFlag("--duration", flags.duration), flags.slots};
    if (flags.isForNobodyElse || !flags.users.empty()) change.users = flags.users;
    if (flags.isForNobodyElse || !flags.identities.empty()) change.identities = flags.identities;
    return change;
}

}  // namespace gridgate::client
