// Runs the generated stubs on text in memory. This header is not installed.
//
// The stubs could use the network themselves, but then a request could not be repeated byte for byte, and gSOAP would
// drop the body of any reply whose status is not 200, 400 or 500. So a Connection carries what they write and read.
#pragma once

#include <functional>

#include "gridgate/bes/connection.h"
#include "gridgate/bes/types.h"

namespace gridgate::bes {

// One half of a stub, with its arguments bound. It gives gSOAP's error code.
using Stub = std::function<int(soap*)>;

// What to give a stub as its endpoint, so that it opens no connection. A null pointer would mean the WSDL's address.
constexpr const char* kNoEndpoint = "";

struct EncodedRequest {
    std::string envelope;  // with no line break before the operation's content
    std::string action;
};

EncodedRequest encode(const Stub& send);

// Has `receive` read the reply. Throws Fault if the reply is one, HttpError if it is not SOAP, and ReplyError if the
// stub cannot read it. `url` is for the messages.
void decode(const HttpReply& reply, const std::string& url, const Stub& receive);

// A SOAP fault and the Fault of one activity have the same shape.
Fault faultFrom(const gridgate_wsdl::bes__ActivityFaultType& fault);

}  // namespace gridgate::bes
