// gridgated's command line.
#include <CLI/CLI.hpp>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "backends/catalogue.h"
#include "config/settings_file.h"
#include "model/error.h"
#include "service/auth/password_file.h"
#include "service/daemon/check.h"
#include "service/daemon/daemon.h"
#include "system/descriptor.h"
#include "system/roots_files.h"

namespace gridgate {
namespace {

std::string askForPassword() {
    std::string password;
    if (::isatty(STDIN_FILENO) == 0) {
        std::getline(std::cin, password);
        return password.substr(0, password.find('\r'));
    }
    password = ::getpass("Password: ");
    if (password != ::getpass("Again: ")) fail(ErrorKind::Invalid, "the two differ; nothing is changed");
    return password;
}

// At a site root acts on what the file says, so the very file that is parsed must be root's alone.
Settings loadSettings(const std::string& name) {
    const Descriptor file(::open(name.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) failWithErrno("read", name);
    Settings settings = parseSettings(file.readToEnd(name), name);
    if (settings.isSite() && ::geteuid() == 0) checkOnlyRootCanChange(file, name);
    return settings;
}

int run(int argc, char** argv) {
    std::string config, backend, listen, stateDir, logCommands, setPassword, removePassword, copy;
    bool check = false;
    CLI::App app("gridgate's service: JSDL jobs and ARDL reservations over SOAP, in front of a batch scheduler.",
                 "gridgated");
    app.add_option("--config", config, "The configuration, in TOML; a flag overrides it")->type_name("FILE");
    app.add_option("--backend", backend, "The scheduler: " + join(backendNames(), ", ") + " (default: local)")
        ->type_name("NAME");
    app.add_option("--listen", listen, "The address (default: 127.0.0.1:19000); port 0 picks one")
        ->type_name("HOST:PORT");
    app.add_option("--state-dir", stateDir, "Where state is kept (default: ~/.local/state/gridgate)")->type_name("DIR");
    app.add_option("--log-commands", logCommands, "Add each scheduler command and its output to this file")
        ->type_name("FILE");
    app.add_flag("--check", check, "Test the configuration and the scheduler, and exit");
    app.add_option("--copy-state", copy, "Copy the state from SQLite to PostgreSQL, or back, and exit")
        ->check(CLI::IsMember({"to-database", "from-database"}))
        ->option_text("to-database|from-database")
        ->excludes("--check");
    app.add_option("--set-password", setPassword, "Ask for that name's password, put it in auth.passwords, and exit")
        ->type_name("NAME");
    app.add_option("--remove-password", removePassword, "Take that name out of auth.passwords, and exit")
        ->type_name("NAME")
        ->excludes("--set-password");
    app.set_version_flag("--version", "gridgated " GRIDGATE_VERSION);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }

    Settings settings = config.empty() ? Settings{} : loadSettings(config);
    if (app.count("--set-password") + app.count("--remove-password") > 0) {
        if (settings.auth.passwords.empty()) fail(ErrorKind::Invalid, "give a --config that has auth.passwords");
        const std::optional<std::string> password =
            setPassword.empty() ? std::nullopt : std::optional(askForPassword());
        changePassword(settings.auth.passwords, setPassword + removePassword, password);
        if (password && password->size() < 12)
            fmt::print(stderr,
                       "gridgated: warning: that password is short enough to be guessed; use 12 characters or more\n");
        fmt::print(stderr, "{} is changed; send the service SIGHUP\n", settings.auth.passwords.native());
        return 0;
    }
    if (!backend.empty()) settings.backend = backend;
    if (!listen.empty()) settings.listen = listen;
    if (!logCommands.empty()) settings.log.commands = std::filesystem::absolute(logCommands);
    if (!stateDir.empty()) settings.stateDir = std::filesystem::absolute(stateDir).lexically_normal();
    if (settings.isSite() && settings.stateDir.empty()) fail(ErrorKind::Invalid, "site mode needs a state_dir");
    if (settings.isSite() && settings.log.audit.empty()) settings.log.audit = settings.stateDir / "audit.log";
    if (settings.stateDir.empty()) settings.stateDir = defaultStateDir();
    if (settings.jobsDir.empty()) settings.jobsDir = settings.stateDir / "jobs";

    if (check && config.empty())
        fmt::print(stderr, "gridgated: no --config is given, so this checks the default settings, and no site's\n");
    if (check) return runChecks(settings) ? 0 : 1;
    if (copy.empty()) {
        runDaemon(settings);
    } else {
        runCopy(settings, copy == "to-database" ? CopyTo::Database : CopyTo::StateDir);
    }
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
