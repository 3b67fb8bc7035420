#include "config/settings_file.h"

#include "support/check.h"
#include "system/descriptor.h"

namespace gridgate::test {

static Settings settingsOf(std::string_view toml) {
    return parseSettings(toml, "/etc/site.toml");
}

TEST(valuesAreTypedAndPathsStartAtTheFile) {
    const Settings settings = settingsOf(
        "\xEF\xBB\xBFretention = '36h'\r\njobs_dir = 'jobs'\r\n[local]\r\nmemory = '8GiB'\r\n"
        "[job_categories]\r\nbig = ['a = 1', 'b = 2']\r\n");
    CHECK(settings.retention == std::chrono::hours(36));
    CHECK_EQUAL(settings.jobsDir.native(), "/etc/jobs");
    CHECK_EQUAL(settings.local.memory, Bytes{8 * kGiB});
    CHECK_EQUAL(settings.jobCategories.at("big"), {"a = 1", "b = 2"});
}

TEST(aBadSettingIsNamedWithItsLine) {
    CHECK_FAILS(settingsOf("\n[local]\ncpu = 4"), Invalid, "/etc/site.toml:3: local.cpu is an unknown key");
    CHECK_FAILS(settingsOf("poll_interval = 10"), Invalid, ":1: poll_interval must be a duration");
    CHECK_FAILS(settingsOf("[limits]\nnesting = 0"), Invalid, ":2: limits.nesting must be a whole number");
    CHECK_FAILS(settingsOf("queues = [1]"), Invalid, "queues must be text");
    CHECK_FAILS(settingsOf("backend = local"), Invalid, "/etc/site.toml:1: ");
    CHECK_FAILS(settingsOf("queues = ['a']\ndefault_queue = 'b'"), Invalid, "one of queues");
}

TEST(everySettingInTheExampleConfigurationWorks) {
    const std::string example = readFile(GRIDGATE_SOURCE_DIR "/etc/gridgate.toml");
    std::string uncommented;
    for (const std::string_view line : split(example, "\n")) {
        const bool isSetting = line.starts_with('#') && line.size() > 1 && line[1] != ' ';
        uncommented.append(line.substr(isSetting ? 1 : 0)).append("\n");
    }
    CHECK(settingsOf(example).queues.empty());
    CHECK_EQUAL(settingsOf(uncommented).queues, {"short", "long"});
}

}  // namespace gridgate::test
