// gridgated's command line.
#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "backends/catalogue.h"
#include "config/settings_file.h"
#include "service/check.h"
#include "service/daemon.h"
#include "system/descriptor.h"

namespace gridgate {
namespace {

int run(int argc, char** argv) {
    std::string config, backend, listen, stateDir;
    bool check = false;
    CLI::App app("gridgate's service: JSDL jobs and ARDL reservations over SOAP, in front of a batch scheduler.",
                 "gridgated");
    app.add_option("--config", config, "The configuration, in TOML; a flag overrides it")->type_name("FILE");
    app.add_option("--backend", backend, "The scheduler: " + join(backendNames(), ", ") + " (default: local)")
        ->type_name("NAME");
    app.add_option("--listen", listen, "A loopback address (default: 127.0.0.1:19000); port 0 picks one")
        ->type_name("HOST:PORT");
    app.add_option("--state-dir", stateDir, "Where state is kept (default: ~/.local/state/gridgate)")->type_name("DIR");
    app.add_flag("--check", check, "Test the configuration and the scheduler, and exit");
    app.set_version_flag("--version", "gridgated " GRIDGATE_VERSION);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }

    Settings settings = config.empty() ? Settings{} : parseSettings(readFile(config), config);
    if (!backend.empty()) settings.backend = backend;
    if (!listen.empty()) settings.listen = listen;
    if (!stateDir.empty()) settings.stateDir = std::filesystem::absolute(stateDir).lexically_normal();
    if (settings.stateDir.empty()) settings.stateDir = defaultStateDir();
    if (settings.jobsDir.empty()) settings.jobsDir = settings.stateDir / "jobs";

    if (check) return runChecks(settings) ? 0 : 1;
    runDaemon(settings);
    return 0;
}

}  // namespace
}  // namespace gridgate

int main(int argc, char** argv) {
    try {
        return gridgate::run(argc, argv);
    } catch (const std::exception& error) {
        for (const std::string_view line : gridgate::split(error.what(), "\n")) {
            std::fprintf(stderr, "gridgated: %.*s\n", static_cast<int>(line.size()), line.data());
        }
        return 1;
    }
}
