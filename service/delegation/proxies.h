// The site's half of delegating an X.509 proxy. The key is made here and never travels: the caller signs a request for
// it, and sends back only certificates. All texts are in PEM.
#pragma once

#include "model/time.h"

namespace gridgate {

std::string newProxyKey();
std::string proxyRequestFor(const std::string& key);

struct SignedProxy {
    std::string file;   // the certificate, the key and the chain, in the order that grid tools expect
    std::string chain;  // the certificates alone, in DER
    Time expiry;
};

// Throws an Invalid Error unless the first of the certificates is for that key, and is signed by the second.
SignedProxy completeProxy(const std::string& key, const std::string& certificates);

// A proxy's file without its key.
std::string certificatesIn(const std::string& proxy);

}  // namespace gridgate
