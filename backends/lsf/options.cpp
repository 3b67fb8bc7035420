#include "backends/lsf/options.h"

#include "model/error.h"

namespace gridgate::lsf {
namespace {

// A list of forbidden options would not do: bsub takes a value that is joined to its option, as in -qlong, and runs a
// word that no option takes in place of the script.
constexpr std::string_view kNativeFlags = "-B -H -N -hl -ti -x";
constexpr std::string_view kNativeWithValue =
    "-C -D -E -Ep -F -G -Lp -M -P -R -S -T -W -We -a -alloc_flags -app -b -c -data -eptl -ext -freq -g -gpu -m -n "
    "-network -nnodes -p -ptl -sla -sp -t -u -v -w -wa -wt";

// A default -R, less what the job's own directives decide: their span, their GPUs, and the resources that they reserve.
std::string withoutDecided(std::string requirements, std::string_view directives) {
    const bool hasGpus = contains(directives, "#BSUB -gpu ");
    for (const std::string_view section : {"span[", "rusage["}) {
        const size_t start = requirements.find(section);
        const size_t end = requirements.find(']', start);
        if (end == std::string::npos || !(contains(directives, section) || (hasGpus && section == "rusage["))) continue;
        const std::string terms = requirements.substr(start + section.size(), end - start - section.size());
        Strings kept;
        for (const std::string_view term : split(terms, contains(terms, ",") ? "," : ":")) {
            const std::string name(trim(split(term, "=").front()));
            const auto follows = [&](char before) { return contains(directives, before + name + "="); };
            if (hasGpus && name.starts_with("ngpus")) continue;
            if (section == "rusage[" && !std::ranges::any_of(std::string_view("[:, "), follows))
                kept.emplace_back(term);
        }
        requirements.replace(
            start, end - start + 1,
            kept.empty() ? "" : fmt::format("{}{}]", section, join(kept, contains(terms, ",") ? "," : ":")));
    }
    return std::string(trim(requirements));
}

}  // namespace

void Options::add(std::string_view name, std::string_view value) {
    if (value.empty()) return;
    names_.emplace_back(name);
    const std::string_view quote = madeOf(value, "._-+/:@!") ? "" : "\"";
    text_ += fmt::format("#BSUB {0} {1}{2}{1}\n", name, quote, value);
}

void Options::addFlag(std::string_view name) {
    names_.emplace_back(name);
    text_ += fmt::format("#BSUB {}\n", name);
}

void Options::addNative(const NativeOption& option) {
    const std::string element = option.element();
    std::string_view line = trim(option.text);
    if (line.starts_with("#BSUB")) line = trim(line.substr(line.find('B') + 4));
    const std::string name(line.substr(0, line.find_first_of(" \t")));
    std::string_view value = trim(line.substr(name.size()));
    const bool isQuoted = value.size() > 1 && value.starts_with('"') && value.ends_with('"');
    if (isQuoted) value = value.substr(1, value.size() - 2);

    const bool isFlag = isAmong(name, words(kNativeFlags));
    if (!isFlag && !isAmong(name, words(kNativeWithValue))) {
        refuse(element, "may not set \"{}\"; the options of bsub that a job may choose are: {} {}", excerpt(name),
               kNativeFlags, kNativeWithValue);
    }
    // LSF merges several -R.
    if (name != "-R" && isAmong(name, names_)) {
        if (option.isDefault()) return;
        refuse(element, "may not set {}, which another part of the job decides", name);
    }
    const bool isOneValue = madeOf(value, " ._-+/:@!,;=<>&|*%~'()[]{}") && !value.starts_with('-') &&
                            (isQuoted || (!contains(value, " ") && !contains(value, "'")));
    if (isFlag ? !value.empty() : !isOneValue) {
        refuse(element, "has \"{}\"; write one option a line, with any value that has blanks in double quotes",
               excerpt(line));
    }
    if (isFlag) addFlag(name);
    add(name, name == "-R" && option.isDefault() ? withoutDecided(std::string(value), text_) : std::string(value));
}

Strings argumentsIn(std::string_view script) {
    constexpr std::string_view kPrefix = "#BSUB ";
    Strings arguments;
    for (std::string_view line : split(script, "\n")) {
        if (!line.starts_with(kPrefix)) continue;
        line.remove_prefix(kPrefix.size());
        const size_t blank = line.find(' ');
        arguments.emplace_back(line.substr(0, blank));
        if (blank == std::string_view::npos) continue;
        const std::string_view value = line.substr(blank + 1);
        arguments.emplace_back(value.starts_with('"') ? value.substr(1, value.size() - 2) : value);
    }
    return arguments;
}

}  // namespace gridgate::lsf
