#include "client/library_errors.h"

#include "model/text.h"

namespace gridgate::client {
namespace {

ErrorKind kindOf(bes::FaultKind kind) {
    switch (kind) {
    case bes::FaultKind::UnsupportedFeature: return ErrorKind::Unsupported;
    case bes::FaultKind::NotAuthorized: return ErrorKind::NotAuthorized;
    case bes::FaultKind::NotAcceptingNewActivities: return ErrorKind::NotAccepting;
    case bes::FaultKind::UnknownActivityIdentifier: return ErrorKind::UnknownActivity;
    case bes::FaultKind::CantApplyOperationToCurrentState: return ErrorKind::WrongState;
    case bes::FaultKind::UnknownReservation: return ErrorKind::UnknownReservation;
    case bes::FaultKind::ReservationRefused: return ErrorKind::ReservationRefused;
    case bes::FaultKind::ReservationInUse: return ErrorKind::ReservationInUse;
    case bes::FaultKind::ServiceUnavailable: return ErrorKind::Unavailable;
    case bes::FaultKind::InvalidRequestMessage:
    case bes::FaultKind::Other: break;
    }
    return ErrorKind::Invalid;
}

}  // namespace

Error errorFrom(const bes::Error& error) {
    if (const auto* fault = dynamic_cast<const bes::Fault*>(&error)) {
        std::vector<Problem> problems;
        for (const auto& [message, element, line] : fault->problems()) problems.push_back({message, element, line});
        return {kindOf(fault->kind()), problems};
    }
    std::string message = error.what();
    if (const auto* http = dynamic_cast<const bes::HttpError*>(&error)) message += ": " + excerpt(http->body(), 200);
    const bool isUnreachable = dynamic_cast<const bes::ConnectionError*>(&error) != nullptr;
    return {isUnreachable ? ErrorKind::Unavailable : ErrorKind::Invalid, Problem{message}};
}

}  // namespace gridgate::client
