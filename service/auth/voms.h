// A proxy's VOMS attributes. Any thread may call it.
#pragma once

#include <openssl/x509.h>

#include "config/settings.h"
#include "service/auth/identity.h"

namespace gridgate {

// `chain` has been verified, and starts with the proxy. Adds those that the VOMS library verifies, or why it did not.
void addVomsAttributes(STACK_OF(X509) * chain, const Settings& settings, Identity& identity);

}  // namespace gridgate
