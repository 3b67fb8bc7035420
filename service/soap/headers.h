// What a request's SOAP headers say.
#pragma once

#include "model/peer.h"
#include "xml/element.h"

namespace gridgate::soap {

// Empty if there is none.
std::string messageId(const xml::Element& envelope);

// The passwords in WS-Security UsernameTokens. Throws Error for security that cannot be checked.
Secrets passwords(const xml::Element& envelope);

// Throws Error for a header that the sender marked mustUnderstand, and that is not understood.
void checkUnderstood(const xml::Element& envelope);

}  // namespace gridgate::soap
