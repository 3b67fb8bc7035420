// The commands that make and cancel reservations.
#include "client/commands.h"
#include "client/document_files.h"
#include "client/names.h"
#include "client/table.h"
#include "client/terminal.h"
#include "xml/parser.h"

namespace gridgate::client {

int reserve(const ServiceAddress& address, const ReserveOptions& options) {
    if (!options.file.empty() && options.flags.any()) fail(ErrorKind::Invalid, "give an ARDL file or flags, not both");
    if (!options.key.empty() && (options.flags.start.starts_with('+') || options.flags.end.starts_with('+'))) {
        fail(ErrorKind::Invalid, "--key needs times in full: one that starts with + is different at each try");
    }
    ReservationInfo granted;
    aboutFile(options.file, [&] {
        const xml::Element definition = options.file.empty() ? reservationFromFlags(options.flags)
                                                             : xml::parse(readInput(options.file), {.nesting = 1000});
        if (definition.name != "ReservationDefinition")
            definition.reject("is not ARDL; a reservation is a ReservationDefinition");
        granted = Service(address).createReservation(definition, options.key);
    });
    fmt::print("{}\n", granted.reservationName);
    if (granted.startTime && granted.endTime) {
        note(fmt::format("reserved from {} for {}", localTime(*granted.startTime),
                         readable(*granted.endTime - *granted.startTime)));
    }
    return 0;
}

int unreserve(const ServiceAddress& address, const std::string& id, bool force) {
    Service service(address);
    try {
        service.cancelReservation(reservationFor(service, id), force);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::ReservationInUse) throw;
        fail(error.kind(), "{} (--force)", error.what());
    }
    return 0;
}

}  // namespace gridgate::client
