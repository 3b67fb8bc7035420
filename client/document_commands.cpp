// The commands that need no service: validate and translate.
#include "ardl/reservation_definition.h"
#include "backends/catalogue.h"
#include "backends/program_rules.h"
#include "backends/translation.h"
#include "client/commands.h"
#include "client/document_files.h"
#include "client/terminal.h"
#include "config/settings_file.h"
#include "jsdl/sweep.h"
#include "system/posix_system.h"
#include "xml/parser.h"
#include "xml/validator.h"
#include "xml/writer.h"

namespace gridgate::client {
namespace {

Settings settingsFrom(const std::string& config) {
    return config.empty() ? Settings{} : parseSettings(readFile(config), config);
}

bool isReservation(const xml::Element& root) {
    return root.name == "ReservationDefinition";
}

void checkJob(const xml::Element& root, const Settings& settings) {
    const jsdl::Sweep sweep(root, settings.ignoredNamespaces);
    sweep.checkSize(settings.limits.sweepSize.get());
    sweep.forEachRequest([&](int64_t, JobRequest request) { applyApplication(request, settings); });
}

// Every member of a sweep is tried, and the first is shown.
std::string translationOf(const xml::Element& root, const Account& account, const Settings& settings,
                          const Translator& translator) {
    const jsdl::Sweep sweep(root, settings.ignoredNamespaces);
    sweep.checkSize(settings.limits.sweepSize.get());
    std::string text = jsdl::Sweep::isIn(root) ? sweepHeading(sweep.size()) : "";
    sweep.forEachRequest([&](int64_t number, const JobRequest& request) {
        const std::string script = previewJob(request, account, nullptr, settings, translator);
        if (number == sweep.numbers().first()) text += script;
    });
    return text;
}

void checkDocument(const std::string& bytes, const Settings& settings, bool strict) {
    const xml::Element root = xml::parse(bytes, {.nesting = settings.limits.nesting});
    std::vector<Problem> problems = strict ? xml::schemaProblems(bytes) : std::vector<Problem>{};
    try {
        if (isReservation(root)) ardl::read(root, settings.ignoredNamespaces);
        if (!isReservation(root)) checkJob(root, settings);
    } catch (const Error& error) {
        problems.insert(problems.end(), error.problems().begin(), error.problems().end());
    }
    std::ranges::stable_sort(problems, {}, &Problem::line);
    if (!problems.empty()) throw Error(ErrorKind::Invalid, problems);
}

}  // namespace

int validate(const Strings& files, const std::string& config, bool strict, const JobOptions& job) {
    const Settings settings = settingsFrom(config);
    const auto check = [&](const xml::Element& definition) { checkJob(definition, settings); };
    int exitStatus = 0;
    for (const std::string& file : files) {
        try {
            const std::string bytes = readInput(file);
            if (hasDirectives(bytes)) {
                const JobSource source(file, bytes, job);
                source.printNotes();
                source.attempt(check, check);
            } else {
                aboutFile(file, [&] { checkDocument(bytes, settings, strict); });
            }
            fmt::print("{}: valid\n", oneLine(file));
        } catch (const Error& error) {
            for (const Problem& problem : error.problems()) note(problem.message);
            exitStatus = 1;
        }
    }
    return exitStatus;
}

int translate(const TranslateOptions& options, const JobOptions& job) {
    Settings settings = settingsFrom(options.config);
    if (!options.backend.empty()) settings.backend = options.backend;
    if (options.cpusPerNode) settings.loadLeveler.cpusPerNode = options.cpusPerNode;
    const std::unique_ptr<Translator> translator = makeTranslator(settings);
    PosixSystem system;

    const std::string bytes = readInput(options.file);
    if (!hasDirectives(bytes))
        aboutFile(options.file, [&] { xml::parse(bytes, {.nesting = settings.limits.nesting}); });
    const auto translation = [&](const xml::Element& root) {
        if (options.printsJsdl) return checkJob(root, settings), xml::serialise(root) + "\n";
        if (!isReservation(root)) return translationOf(root, system.account(), settings, *translator);
        return xml::locatingProblems(root, [&] {
            return previewReservation(ardl::read(root, settings.ignoredNamespaces), system.account(), nullptr,
                                      toTime(system.now()), *translator);
        });
    };
    const JobSource source(options.file, bytes, job);
    source.printNotes();
    source.attempt([&](const xml::Element& root) { fmt::print("{}", translation(root)); }, translation);
    return 0;
}

}  // namespace gridgate::client
