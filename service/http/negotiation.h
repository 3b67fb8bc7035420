// Spares the network what a client says that it has already, or can unpack.
#pragma once

#include "service/http/message.h"

namespace gridgate::http {

// Honours Range, If-None-Match and Accept-Encoding, and adds the headers that go with them.
void negotiate(const Request& request, Response& response);

}  // namespace gridgate::http
