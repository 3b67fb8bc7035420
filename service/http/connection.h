// Serves the requests on one connection, with gSOAP's HTTP engine.
#pragma once

#include "config/settings.h"
#include "service/http/budget.h"
#include "service/http/message.h"
#include "service/http/tls.h"

namespace gridgate::http {

// Returns when the client has gone, has been idle for too long, or has broken a limit. Leaves the socket open.
void serveConnection(const Descriptor& socket, const TlsContext& tls, const Limits& limits, Budget& budget,
                     const Handler& handler);

}  // namespace gridgate::http
