// What the client library throws. Catch Error for all of it, or one of its kinds to tell what to do next.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace gridgate::bes {

class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// A URL, credential or document cannot be used. Nothing was sent.
class ArgumentError : public Error {
public:
    using Error::Error;
};

// The server's certificate was refused. Nothing was sent to that server.
class TrustError : public Error {
public:
    using Error::Error;
};

// No whole reply came. The request may or may not have taken effect.
class ConnectionError : public Error {
public:
    using Error::Error;
};

// Ends the message of a ConnectionError for a request that was sent to a service with standbys.
constexpr const char* kOutcomeIsUnknown = "it is not known whether the request took effect";

// The reply was not SOAP: the URL's path is wrong, a proxy answered, or the service had no room for a connection.
class HttpError : public Error {
public:
    HttpError(const std::string& message, int status, std::string body)
        : Error(message), status_(status), body_(std::move(body)) {}

    int status() const { return status_; }
    const std::string& body() const { return body_; }  // it usually says why

private:
    int status_;
    std::string body_;
};

// The reply was SOAP, but not what the WSDL describes. A newer service may have sent a state that is not known here.
class ReplyError : public Error {
public:
    using Error::Error;
};

// The faults of the WSDL, each by its name without "Fault".
enum class FaultKind {
    InvalidRequestMessage,
    UnsupportedFeature,  // the request is valid, but this service or its scheduler cannot honour it
    NotAuthorized,
    NotAcceptingNewActivities,
    UnknownActivityIdentifier,
    CantApplyOperationToCurrentState,
    UnknownReservation,
    ReservationRefused,
    ReservationInUse,
    ServiceUnavailable,  // the same request may work later
    Other,               // one that this version does not know
};

// One thing that is wrong with a request.
struct Problem {
    std::string message{};
    std::string element{};  // the name of the element at fault, or empty
    int line = 0;           // in the JSDL or ARDL as it was given, or 0
};

// The service refused a request, or the part of it that is about one activity. what() has all the problems, one a line.
class Fault : public Error {
public:
    Fault(FaultKind kind, const std::string& message, std::vector<Problem> problems)
        : Error(message), kind_(kind), problems_(std::move(problems)) {}

    FaultKind kind() const { return kind_; }

    // There is at least one.
    const std::vector<Problem>& problems() const { return problems_; }

private:
    FaultKind kind_;
    std::vector<Problem> problems_;
};

}  // namespace gridgate::bes
