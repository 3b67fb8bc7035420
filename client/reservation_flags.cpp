#include "client/reservation_flags.h"

#include "ardl/reservation_definition.h"
#include "client/time_flags.h"
#include "xml/parser.h"
#include "xml/writer.h"

namespace gridgate::client {

xml::Element reservationFromFlags(const ReservationFlags& flags) {
    if (!flags.slots || (flags.duration.empty() && flags.end.empty())) {
        fail(ErrorKind::Invalid, "give an ARDL file, or --slots and --duration");
    }
    if (flags.name != wellFormed(flags.name)) {
        fail(ErrorKind::Invalid, "the name \"{}\" has a control character or is not UTF-8, which ARDL cannot carry",
             excerpt(flags.name));
    }
    xml::Writer out;
    out.open("ReservationDefinition").attribute("xmlns", ardl::kArdl).open("ReservationDescription");
    out.open("ReservationIdentification").leafIfAny("ReservationName", flags.name).close();
    out.open("TimeWindow");
    if (flags.start != "now") out.leafIfAny("StartTime", timeFlag("--start", flags.start));
    out.leafIfAny("EndTime", timeFlag("--end", flags.end));
    if (!flags.duration.empty()) out.leaf("Duration", durationFlag("--duration", flags.duration));
    out.close().open("Resources").leaf("ReservedSlotsCount", std::to_string(*flags.slots));
    return xml::parse(out.finish());
}

}  // namespace gridgate::client
