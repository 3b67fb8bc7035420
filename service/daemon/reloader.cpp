#include "service/daemon/reloader.h"

#include <systemd/sd-daemon.h>

#include "config/settings_file.h"
#include "service/auth/site_authenticator.h"
#include "service/daemon/scheduler_checks.h"
#include "service/notify/addresses.h"
#include "system/log.h"
#include "transfer/allow_list.h"

namespace gridgate {
namespace {

// It differs whenever the file has been written or replaced.
std::string stampOf(const Path& file) {
    struct stat status {};
    ::stat(file.c_str(), &status);
    return fmt::format("{}.{}.{}.{} ", status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

}  // namespace

// No child sees NOTIFY_SOCKET, since each is given its environment.
void tellSystemd(const std::string& state) {
    if (const int result = ::sd_notify(0, state.c_str()); result < 0)
        log::warning("cannot reach systemd at NOTIFY_SOCKET: {}", std::generic_category().message(-result));
}

Reloader::Reloader(Settings& settings, System& system, http::CurrentTls& tls)
    : settings_(settings), system_(system), tls_(tls), host_(stampOfHost()), authorities_(stampOfAuthorities()) {}

std::string Reloader::stampOfHost() const {
    return stampOf(settings_.tls.certificate) + stampOf(settings_.tls.key);
}

std::string Reloader::stampOfAuthorities() const {
    std::string stamps;
    std::error_code ignored;
    for (std::filesystem::directory_iterator at(settings_.tls.caDir, ignored), end; at != end; at.increment(ignored))
        stamps += stampOf(at->path());
    return stamps;
}

ReloadReport Reloader::readAll(SiteAuthenticator* site) {
    Settings fresh =
        settings_.file.empty() ? settings_ : parseSettings(system_.readSiteFile(settings_.file), settings_.file);
    transfer::policyOf(fresh);
    notify::checkSettings(fresh.notify);
    Settings afterwards = settings_;
    adoptSettings(afterwards, fresh);
    checkVosTranslate(afterwards);
    http::TlsContext context = http::loadTls(settings_.tls, system_);
    if (site != nullptr) site->reload();
    tls_.set(std::move(context));
    return adoptSettings(settings_, std::move(fresh));
}

ReloadReport Reloader::reload(SiteAuthenticator* site) {
    const Lock lock(mutex_);
    try {
        const ReloadReport report = readAll(site);
        std::string outcome = "reloaded the certificates and maps";
        if (!report.applied.empty()) outcome += ", and " + join(report.applied, ", ");
        if (!report.needsRestart.empty())
            outcome += "; these changes need a restart: " + join(report.needsRestart, ", ");
        report.needsRestart.empty() ? log::info("{}", outcome) : log::warning("{}", outcome);
        tellSystemd("STATUS=" + outcome);
        return report;
    } catch (const std::exception& error) {
        log::error("cannot reload, so the old certificates and maps stay in force, as do the settings: {}",
                   error.what());
        tellSystemd("STATUS=the last reload failed: " + oneLine(error.what()));
        fail(ErrorKind::Invalid, "nothing was reloaded: {}", error.what());
    }
}

void Reloader::lookForNewCertificates(SiteAuthenticator* site) {
    const Lock lock(mutex_);
    const auto takeUp = [](std::string_view what, std::string& known, const std::string& stamp, const auto& read) {
        if (std::exchange(known, stamp) == stamp) return;
        try {
            read();
            log::info("took up a change to {}", what);
        } catch (const std::exception& error) {
            log::error("cannot take up a change to {}, so what was read before stays in force: {}", what, error.what());
        }
    };
    takeUp("the host's certificate", host_, stampOfHost(), [&] { tls_.set(http::loadTls(settings_.tls, system_)); });
    if (site != nullptr) takeUp("tls.ca_dir", authorities_, stampOfAuthorities(), [&] { site->reloadAuthorities(); });
}

}  // namespace gridgate
