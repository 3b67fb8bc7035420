// Reads an ARDL document, by local names in whatever namespace its root has.
#pragma once

#include "model/reservation_request.h"
#include "xml/element.h"

namespace gridgate::ardl {

constexpr std::string_view kArdl = "urn:gridgate:ardl:1";

// Throws an Error that lists each problem with its line. Elements in the ignored namespaces are passed over.
ReservationRequest read(const xml::Element& reservationDefinition, const Strings& ignoredNamespaces = {});

// The ReservationDefinition that asks for the same. It is not checked, except that XML can carry its text.
xml::Element definitionOf(const ReservationRequest& request);

}  // namespace gridgate::ardl
