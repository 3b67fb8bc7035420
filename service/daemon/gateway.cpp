#include "service/daemon/gateway.h"

#include "backends/catalogue.h"
#include "service/arc/front_end.h"
#include "service/auth/site_authenticator.h"
#include "service/auth/token_authenticator.h"
#include "service/soap/endpoint.h"

namespace gridgate {
namespace {

std::unique_ptr<Authenticator> makeAuthenticator(const Settings& settings, PosixSystem& system, Store& store) {
    if (settings.isSite()) return std::make_unique<SiteAuthenticator>(settings, system, store);
    return std::make_unique<TokenAuthenticator>(system, settings.stateDir / kTokenFile);
}

}  // namespace

std::optional<Sealer> sealerOf(const Settings& settings, System& system) {
    const Path& file = settings.credentialKeyFile;
    return file.empty() ? std::nullopt : std::optional(Sealer(system.readSiteFile(file), file));
}

Gateway::Gateway(Process& process, Store& store)
    : process_(process),
      fenced_(process.system, [&store] { return store.isCutOff(); }),
      authenticator_(makeAuthenticator(process.settings, process.system, store)),
      backend_(makeBackend(process.settings, fenced_)),
      service_(process.settings, process.system, *backend_, store, *authenticator_),
      rest_(service_.api,
            {process.publicUrl(), store.id(), process.settings.tls.isOn(), process.settings.limits.nesting}) {
    service_.certificateExpiry = [this] { return http::expiryOf(process_.tls.get()); };
    service_.reload = [this] {
        ReloadReport report = process_.reloader.reload(authenticator_->site());
        service_.changeFeed.endAll();  // a listener may just have been banned, or have lost a role
        service_.dispatcher.task().wake();
        return report;
    };
    routes_.add(soap::routes(process.settings, service_.api, process.publicUrl()));
    routes_.add(rest_.routes());
    if (process.settings.tls.isOn()) routes_.add(arc::routes(process.settings, service_.api));
    service_.start();
}

std::unique_ptr<http::Exchange> Gateway::open(const http::Request& request) const {
    if (std::unique_ptr<http::Exchange> refusal = rest_.refusalOfOtherSites(request)) return refusal;
    if (std::unique_ptr<http::Exchange> exchange = routes_.open(request)) return exchange;
    return rest_.unrouted(request, routes_.methodsFor(request));
}

bool Gateway::runWhile(const std::function<bool()>& goesOn) {
    return process_.runWhile(goesOn, authenticator_->site(), service_.reload);
}

void Gateway::interrupt() {
    service_.waits.endAll();
    process_.system.abandonCommands();
}

void Gateway::halt() {
    interrupt();
    service_.changeFeed.endAll();
    service_.stop();
}

}  // namespace gridgate
