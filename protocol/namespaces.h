// The namespaces of SOAP messages.
#pragma once

#include <string_view>

#include "ardl/reservation_definition.h"

namespace gridgate::protocol {

constexpr std::string_view kSoap = "http://schemas.xmlsoap.org/soap/envelope/";
constexpr std::string_view kAddressing = "http://www.w3.org/2005/08/addressing";
constexpr std::string_view kSecurity =
    "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-wssecurity-secext-1.0.xsd";
constexpr std::string_view kFactory = "http://schemas.ggf.org/bes/2006/08/bes-factory";
constexpr std::string_view kManagement = "http://schemas.ggf.org/bes/2006/08/bes-management";
constexpr std::string_view kHpcBasicProfile = "http://schemas.ogf.org/hpcp/2007/01/bp";
constexpr std::string_view kControl = "urn:gridgate:control:1";
constexpr std::string_view kInfo = "urn:gridgate:info:1";
using ardl::kArdl;

// BES 1.0 and its 2007 draft share a namespace, but not all their names.
struct Dialect {
    std::string_view terminated;
    std::string_view unknownActivityFault;
    bool namesFaults = false;  // one activity's Fault has its code in an attribute
};

constexpr Dialect kFinalDialect{"bes:Terminated", "bes:UnknownActivityIdentifierFault"};
constexpr Dialect kTypedDialect{kFinalDialect.terminated, kFinalDialect.unknownActivityFault, true};
constexpr Dialect kDraftDialect{"bes:Cancelled", "bes:InvalidActivityIdentifierFault"};

}  // namespace gridgate::protocol
