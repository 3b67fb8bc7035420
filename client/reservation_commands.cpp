// The commands that find room for reservations, and that make, change and cancel them.
#include "ardl/reservation_definition.h"
#include "client/coallocation.h"
#include "client/commands.h"
#include "client/document_files.h"
#include "client/names.h"
#include "client/table.h"
#include "client/terminal.h"
#include "client/time_flags.h"
#include "client/windows.h"

namespace gridgate::client {
namespace {

void noteTerms(const ReservationInfo& granted) {
    if (isOver(granted.state)) return note(fmt::format("gridgate: it is over ({})", nameOf(granted.state)));
    if (!granted.startTime || !granted.endTime) return;
    note(fmt::format(
        "reserved from {} for {}{}", localTime(*granted.startTime), readable(*granted.endTime - *granted.startTime),
        granted.lapseTime ? "; it lapses at " + localTime(*granted.lapseTime) + " without reserve --confirm" : ""));
}

void printWindows(const Windows& windows) {
    Rows rows = {{"FROM", "UNTIL", "LENGTH"}};
    for (const auto& [start, end] : windows)
        rows.push_back({formatTime(start), formatTime(end), readable(end - start)});
    if (windows.empty())
        return note("gridgate: there is no room for it in that time; try --until with a later time, or ask for less");
    fmt::print("{}", alignedTable(rows));
}

}  // namespace

int availability(const Addresses& sites, const AvailabilityOptions& options, ListFormat format) {
    const xml::Element definition = reservationFrom(options.file, options.flags);
    const Span span{timeFlag("--from", options.from), timeFlag("--until", options.until)};
    const Time now = toTime(std::chrono::time_point_cast<Milliseconds>(std::chrono::system_clock::now()));
    Seconds length{};
    aboutFile(options.file, [&] { length = lengthOf(ardl::read(definition).window, now); });

    Availability shared{{{Time::min(), Time::max()}}};
    std::vector<std::pair<std::string, Windows>> rows;
    for (const auto& [site, answer, error] : askAll(impatient(sites), [&](const ServiceAddress& each) {
             return Service(each).availability(definition, span);
         })) {
        if (error) report(*error);
        if (!answer) continue;
        if (answer->isStale)
            note(fmt::format("gridgate: {}the scheduler is not answering, so this may be out of date",
                             site.name.empty() ? "" : site.name + ": "));
        shared = {sharedWindows(shared.windows, answer->windows, length), std::max(shared.isStale, answer->isStale)};
        rows.emplace_back(site.name, answer->windows);
    }
    if (rows.empty()) return 1;
    const int exitStatus = rows.size() == sites.size() ? 0 : 1;
    if (exitStatus != 0) note("gridgate: these are the windows that the other sites share");
    if (format != ListFormat::Table) {
        fmt::print("{}", documentOf(shared, format, "GetAvailability", ardl::kArdl));
        return exitStatus;
    }
    if (rows.size() > 1) rows.emplace_back(kAllSites, shared.windows);
    if (const std::optional<size_t> width = terminalWidth())
        fmt::print("{}\n", timelineOf(rows, std::max(now, span.from.value_or(now)), length, *width));
    printWindows(shared.windows);
    return exitStatus;
}

int reserve(const Addresses& sites, const ReserveOptions& options) {
    if (options.flags.isForNobodyElse) fail(ErrorKind::Invalid, "--for-nobody-else goes with --change");
    const xml::Element definition = reservationFrom(options.file, options.flags);
    const bool isRelative = options.flags.start.starts_with('+') || options.flags.end.starts_with('+');
    if (sites.size() == 1 && !options.key.empty() && isRelative)
        fail(ErrorKind::Invalid, "--key needs times in full: one that starts with + is different at each try");

    std::vector<ReservationInfo> granted;
    ReservationRequest request;
    aboutFile(options.file, [&] {
        if (sites.size() == 1) granted = {Service(sites.front()).createReservation(definition, options.key)};
        if (sites.size() > 1) request = ardl::read(definition);
    });
    if (sites.size() > 1) granted = reserveAtAll(sites, request, {options.key, isRelative});
    if (const ReservationInfo& first = granted.front(); first.lapseTime && isOver(first.state)) {
        fail(ErrorKind::ReservationRefused,
             "reservation {}, which has this key, was never confirmed and is over; use a new key",
             sites.front().qualified(first.reservationName));
    }
    for (size_t i = 0; i < sites.size(); ++i) fmt::print("{}\n", sites[i].qualified(granted[i].reservationName));
    ReservationInfo terms = *std::ranges::max_element(granted, {}, &ReservationInfo::startTime);
    if (sites.size() > 1 && !request.provisional) terms.lapseTime.reset();
    noteTerms(terms);
    return 0;
}

int changeReservation(const ServiceAddress& address, const std::string& id, const ReservationChange& change) {
    Service service(address);
    const ReservationInfo changed = service.changeReservation(reservationFor(service, id), change);
    fmt::print("{}\n", address.qualified(changed.reservationName));
    noteTerms(changed);
    if (change.users && change.identities && !changed.groups.empty())
        note("gridgate: it is still open to these groups, which cannot be changed: " + join(changed.groups, ", "));
    return 0;
}

int confirmReservations(const ServiceAddress& address, const Strings& ids) {
    std::vector<IdsAtSite> each;
    each.reserve(ids.size());
    for (const std::string& id : ids) each.push_back({address, {id}});
    return runForEach(each, [](const ServiceAddress& site, const Strings& one) {
        return changeReservation(site, one.front(), {.confirms = true});
    });
}

int unreserve(const ServiceAddress& address, const Strings& ids, bool force) {
    Service service(address);
    int exitStatus = 0;
    for (const std::string& id : ids) {
        try {
            service.cancelReservation(reservationFor(service, id), force);
        } catch (const Error& error) {
            const bool isInUse = error.kind() == ErrorKind::ReservationInUse;
            report(atSite(address,
                          isInUse ? Error(error.kind(), Problem{fmt::format("{} (--force)", error.what())}) : error));
            exitStatus = 1;
        }
    }
    return exitStatus;
}

}  // namespace gridgate::client
