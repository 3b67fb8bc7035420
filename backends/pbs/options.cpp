#include "backends/pbs/options.h"

#include "model/error.h"

namespace gridgate::pbs {
namespace {

// The others would move the output, which is the tag, or make other than one job of this script and account.
constexpr std::string_view kNativeFlags = "AalPpW";
constexpr std::string_view kNativeAttributes =
    "depend group_list release_nodes_on_stageout tolerate_node_failures umask";

// These ask for what the select statement does, or would get round the wall time.
constexpr std::string_view kOwnResources =
    "nodes ncpus mem host vnode arch mpiprocs ompthreads min_walltime max_walltime";

// What an option sets: its flag, which for -l and -W is followed by the name of each resource or attribute.
Strings settingsIn(char flag, std::string_view value) {
    if (flag != 'l' && flag != 'W') return {std::string(1, flag)};
    Strings settings;
    for (const std::string_view item : split(value, ","))
        settings.push_back(flag + lowerCase(split(item, "=").front()));
    return settings;
}

}  // namespace

void Options::add(char flag, std::string_view value) {
    if (value.empty()) return;
    flags_ += flag;
    text_ += fmt::format("#PBS -{} {}\n", flag, value);
}

void Options::addResource(std::string_view name, std::string_view value) {
    if (value.empty()) return;
    resources_.push_back(lowerCase(name));
    text_ += fmt::format("#PBS -l {}={}\n", name, value);
}

void Options::addNative(const NativeOption& option) {
    const std::string element = option.element();
    const Strings parts = words(option.text);
    for (size_t i = 0; i < parts.size(); i += 2) {
        if (parts[i].size() != 2 || parts[i][0] != '-' || i + 1 == parts.size() || !madeOf(parts[i + 1], "-=._+/:@,")) {
            refuse(element, "has \"{}\"; write each of qsub's options as a flag, a space and a value without quotes",
                   excerpt(option.text));
        }
        const char flag = parts[i][1];
        const std::string value = option.isDefault() ? unsetPartOf(flag, parts[i + 1]) : parts[i + 1];
        if (value.empty()) continue;
        checkNative(element, flag, value);
        std::ranges::move(settingsIn(flag, value), std::back_inserter(native_));
        text_ += fmt::format("#PBS -{} {}\n", flag, value);
    }
}

std::string Options::unsetPartOf(char flag, const std::string& value) const {
    const auto isSet = [&](std::string_view part) {
        const std::string setting = settingsIn(flag, part).front();
        return isAmong(setting, native_) ||
               (flag == 'l' ? isAmong(setting.substr(1), resources_) : isAmong(flag, flags_));
    };
    if (flag != 'l') return isSet(value) ? "" : value;
    Strings unset;
    for (const std::string_view item : split(value, ",")) {
        if (!isSet(item)) unset.emplace_back(item);
    }
    return join(unset, ",");
}

void Options::checkNative(const std::string& element, char flag, const std::string& value) const {
    if (!isAmong(flag, kNativeFlags) || isAmong(flag, flags_))
        refuse(element, "may not set -{}, which gridgate sets or relies on", excerpt({&flag, 1}));
    for (const std::string_view item : split(value, ",")) {
        const std::string name = lowerCase(split(item, "=").front());
        if (flag == 'l' && (isAmong(name, resources_) || isAmong(name, words(kOwnResources))))
            refuse(element, "may not set -l {}, which gridgate sets or relies on", name);
        // An item without a name goes on with a list of dependencies.
        if (flag == 'W' && contains(item, "=") && !isAmong(name, words(kNativeAttributes)))
            refuse(element, "may not set -W {}; it may set: {}", excerpt(name), join(words(kNativeAttributes), ", "));
    }
}

}  // namespace gridgate::pbs
