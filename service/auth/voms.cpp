#include "service/auth/voms.h"

#include <voms/voms_apic.h>
#if __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include "system/mutex.h"
#include "system/openssl.h"

namespace gridgate {
namespace {

bool retrieve(STACK_OF(X509) * chain, vomsdata* found, int& error) {
#if __SANITIZE_ADDRESS__
    const __lsan::ScopedDisabler leaks;  // the library keeps the signer's names or certificate when it refuses them
#endif
    return VOMS_Retrieve(sk_X509_value(chain, 0), chain, RECURSE_CHAIN, found, &error) != 0;
}

}  // namespace

void addVomsAttributes(STACK_OF(X509) * chain, const Settings& settings, Identity& identity) {
    static Mutex mutex;  // the library sets up global tables without one
    const Lock lock(mutex);
    std::string servers = settings.auth.vomsDir;
    std::string authorities = settings.tls.caDir;
    const Handle<vomsdata, VOMS_Destroy> found(VOMS_Init(servers.data(), authorities.data()));
    if (!found) throw std::bad_alloc();
    int error = VERR_NONE;
    const bool verified = retrieve(chain, found.get(), error);
    ERR_clear_error();
    if (!verified && error != VERR_NOEXT) {
        const Handle<char, std::free> message(VOMS_ErrorMessage(found.get(), error, nullptr, 0));
        identity.whyIgnored = excerpt(message ? message.get() : "the VOMS library refused them", 300);
    }
    for (voms** each = found->data; verified && each != nullptr && *each != nullptr; ++each) {
        const std::string organisation = fmt::format("/{}/", (*each)->voname);
        for (char** attribute = (*each)->fqan; attribute != nullptr && *attribute != nullptr; ++attribute) {
            // A server speaks for its own organisation only.
            if (fmt::format("{}/", *attribute).starts_with(organisation)) identity.attributes.emplace_back(*attribute);
        }
    }
}

}  // namespace gridgate
