// Requests made from fragments of XML. The prefixes are p for POSIX and x for our extensions.
#pragma once

#include "ardl/reservation_definition.h"
#include "jsdl/job_definition.h"
#include "jsdl/namespaces.h"
#include "xml/parser.h"

namespace gridgate::test {

inline std::string jobDocument(std::string_view description) {
    return fmt::format(
        R"(<JobDefinition xmlns="{}" xmlns:p="{}" xmlns:x="{}"><JobDescription>{}</JobDescription></JobDefinition>)",
        jsdl::kJsdl, jsdl::kPosix, jsdl::kExtensions, description);
}

// With one Assignment, whose function has the prefix s.
inline std::string sweepDocument(std::string_view description, std::string_view match, std::string_view function) {
    std::string document = jobDocument(description);
    return document.insert(document.rfind('<'), fmt::format("<s:Sweep "
                                                            "xmlns:s='{}'><s:Assignment><s:DocumentNode><s:Match>{}</"
                                                            "s:Match></s:DocumentNode>{}</s:Assignment></s:Sweep>",
                                                            jsdl::kSweep, match, function));
}

inline std::string application(std::string_view posix = "") {
    return fmt::format(
        "<Application><p:POSIXApplication><p:Executable>true</p:Executable>{}</p:POSIXApplication></Application>",
        posix);
}

inline JobRequest jobOf(std::string_view description) {
    return jsdl::read(xml::parse(jobDocument(description)));
}

inline JobRequest jobNeeding(std::string_view resources) {
    return jobOf(fmt::format("{}<Resources>{}</Resources>", application(), resources));
}

constexpr std::string_view kNinetyMinutes = "<StartTime>2031-03-04T10:00:00Z</StartTime><Duration>PT90M</Duration>";

inline std::string reservationDocument(std::string_view resources, std::string_view window = kNinetyMinutes) {
    return fmt::format(R"(<ReservationDefinition xmlns="{}"><ReservationDescription><TimeWindow>{}</TimeWindow>)"
                       "<Resources>{}</Resources></ReservationDescription></ReservationDefinition>",
                       ardl::kArdl, window, resources);
}

inline ReservationRequest reservationOf(std::string_view resources, std::string_view window = kNinetyMinutes) {
    return ardl::read(xml::parse(reservationDocument(resources, window)));
}

}  // namespace gridgate::test
