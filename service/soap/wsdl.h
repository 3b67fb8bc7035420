// The WSDL that the service gives out.
#pragma once

#include <string>

namespace gridgate::soap {

// With every schema inside it, so that a client needs no other fetch, and with `url` as the address.
std::string selfContainedWsdl(const std::string& url);

}  // namespace gridgate::soap
