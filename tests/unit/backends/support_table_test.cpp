#include "backends/catalogue.h"
#include "support/check.h"
#include "system/descriptor.h"

namespace gridgate::test {

static std::string supportTable() {
    std::vector<Capabilities> backends;
    std::string table = "| |";
    std::string rule = "|---|";
    for (const std::string& name : backendNames()) {
        Settings settings;
        settings.backend = name;
        backends.push_back(makeTranslator(settings)->capabilities());
        table += fmt::format(" [{0}]({0}.md) |", name);
        rule += "---|";
    }
    table += "\n" + rule + "\n";
    const auto addRow = [&](const std::string& subject, const std::function<bool(const Capabilities&)>& has) {
        if (std::ranges::none_of(backends, has)) return;
        table += fmt::format("| {} |", subject);
        for (const Capabilities& backend : backends) table += has(backend) ? " yes |" : " |";
        table += "\n";
    };
    for (const std::string& name : namesOf(JobAction{})) {
        addRow(name, [&](const Capabilities& each) { return each.actions.contains(*parseName<JobAction>(name)); });
    }
    for (const std::string& name : namesOf(Feature{})) {
        addRow(fmt::format("JSDL `{}`", name),
               [&](const Capabilities& each) { return each.jobFeatures.contains(*parseName<Feature>(name)); });
    }
    addRow("Reservations", [](const Capabilities& each) { return each.reservations.has_value(); });
    for (const std::string& name : namesOf(Feature{})) {
        addRow(fmt::format("ARDL `{}`", name), [&](const Capabilities& each) {
            return each.reservations && each.reservations->features.contains(*parseName<Feature>(name));
        });
    }
    return table;
}

TEST(theTableInTheManualIsWhatTheBackendsDeclare) {
    const std::string table = supportTable();
    CPPUNIT_ASSERT_MESSAGE("docs/backends.md should have:\n" + table,
                           contains(readFile(GRIDGATE_SOURCE_DIR "/docs/backends.md"), "\n\n" + table));
}

}  // namespace gridgate::test
