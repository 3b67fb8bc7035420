// The commands that need no service: validate and translate.
#include "ardl/reservation_definition.h"
#include "backends/catalogue.h"
#include "backends/translation.h"
#include "client/commands.h"
#include "client/terminal.h"
#include "config/settings_file.h"
#include "jsdl/job_definition.h"
#include "system/posix_system.h"
#include "xml/parser.h"
#include "xml/validator.h"

namespace gridgate::client {
namespace {

Settings settingsFrom(const std::string& config) {
    return config.empty() ? Settings{} : parseSettings(readFile(config), config);
}

bool isReservation(const xml::Element& root) {
    return root.name == "ReservationDefinition";
}

void checkDocument(const std::string& bytes, const Settings& settings, bool strict) {
    const xml::Element root = xml::parse(bytes, {.nesting = settings.limits.nesting});
    std::vector<Problem> problems = strict ? xml::schemaProblems(bytes) : std::vector<Problem>{};
    try {
        if (isReservation(root)) ardl::read(root, settings.ignoredNamespaces);
        if (!isReservation(root)) jsdl::read(root, settings.ignoredNamespaces);
    } catch (const Error& error) {
        problems.insert(problems.end(), error.problems().begin(), error.problems().end());
    }
    std::ranges::stable_sort(problems, {}, &Problem::line);
    if (!problems.empty()) throw Error(ErrorKind::Invalid, problems);
}

}  // namespace

int validate(const Strings& files, const std::string& config, bool strict) {
    const Settings settings = settingsFrom(config);
    int exitStatus = 0;
    for (const std::string& file : files) {
        try {
            aboutFile(file, [&] { checkDocument(readInput(file), settings, strict); });
            fmt::print("{}: valid\n", oneLine(file));
        } catch (const Error& error) {
            for (const Problem& problem : error.problems()) note(problem.message);
            exitStatus = 1;
        }
    }
    return exitStatus;
}

int translate(const TranslateOptions& options) {
    Settings settings = settingsFrom(options.config);
    if (!options.backend.empty()) settings.backend = options.backend;
    if (options.cpusPerNode) settings.loadLeveler.cpusPerNode = options.cpusPerNode;
    const std::unique_ptr<Translator> translator = makeTranslator(settings);
    PosixSystem system;

    aboutFile(options.file, [&] {
        const xml::Element root = xml::parse(readInput(options.file), {.nesting = settings.limits.nesting});
        const std::string text = xml::locatingProblems(root, [&] {
            if (isReservation(root)) {
                return previewReservation(ardl::read(root, settings.ignoredNamespaces), system.account(), nullptr,
                                          toTime(system.now()), *translator);
            }
            return previewJob(jsdl::read(root, settings.ignoredNamespaces), system.account(), nullptr, settings,
                              *translator);
        });
        fmt::print("{}", text);
    });
    return 0;
}

}  // namespace gridgate::client
