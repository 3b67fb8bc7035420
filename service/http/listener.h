// A listening TCP socket.
#pragma once

#include "system/descriptor.h"

namespace gridgate::http {

struct Listener {
    Descriptor socket;
    std::string url;  // with the port that was really taken
};

// `address` is HOST:PORT, and must be on loopback unless there is TLS. Both throw Error.
void checkListenAddress(const std::string& address, bool withTls);
Listener listenOn(const std::string& address, bool withTls);

}  // namespace gridgate::http
