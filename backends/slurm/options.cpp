#include "backends/slurm/options.h"

#include "model/error.h"

namespace gridgate::slurm {
namespace {

// These would make other than one job of this script, on this cluster, as this account, or get round the site's rules.
constexpr std::string_view kReserved[] = {"array",
                                          "wrap",
                                          "wait",
                                          "test-only",
                                          "help",
                                          "usage",
                                          "version",
                                          "quiet",
                                          "uid",
                                          "export-file",
                                          "get-user-env",
                                          "gid",
                                          "input",
                                          "requeue",
                                          "no-requeue",
                                          "partition",
                                          "reservation",
                                          "clusters",
                                          "cluster-constraint"};

}  // namespace

void Options::add(std::string_view name, std::string_view value) {
    if (value.empty()) return;
    names_.emplace_back(name);
    text_ += fmt::format("#SBATCH --{}={}\n", name, value);
}

void Options::addFlag(std::string_view name) {
    names_.emplace_back(name);
    text_ += fmt::format("#SBATCH --{}\n", name);
}

void Options::keepFromDefaults(const Strings& options) {
    for (const std::string& option : options) decided_.push_back(option.substr(2));
}

bool Options::isSet(const std::string& name) const {
    const auto isOfMemory = [](const std::string& each) { return isAmong("--" + each, words(kMemoryOptions)); };
    const auto isSame = [&](const std::string& each) { return each == name || (isOfMemory(each) && isOfMemory(name)); };
    return std::ranges::any_of(names_, isSame) || std::ranges::any_of(decided_, isSame);
}

void Options::addNative(const NativeOption& option) {
    const std::string element = option.element();
    for (const std::string& word : words(option.text)) {
        if (!word.starts_with("--") || word.size() == 2 || !madeOf(word, "-=._+/:@,%&|*[]()")) {
            refuse(element, "has \"{}\"; write sbatch's long options as --name or --name=value, without quotes",
                   excerpt(word));
        }
        const std::string name(split(std::string_view(word).substr(2), "=").front());
        if (option.isDefault() && isSet(name)) continue;
        // sbatch takes any abbreviation that is not ambiguous.
        const auto isMeant = [&](std::string_view known) { return known.starts_with(name); };
        if (std::ranges::any_of(kReserved, isMeant) || std::ranges::any_of(names_, isMeant))
            refuse(element, "may not set --{}, which gridgate sets or relies on", excerpt(name));
        decided_.push_back(name);
        text_ += fmt::format("#SBATCH {}\n", word);
    }
}

Strings argumentsIn(std::string_view script) {
    constexpr std::string_view kPrefix = "#SBATCH ";
    Strings arguments;
    for (const std::string_view line : split(script, "\n")) {
        if (line.starts_with(kPrefix)) arguments.emplace_back(line.substr(kPrefix.size()));
    }
    return arguments;
}

}  // namespace gridgate::slurm
