#include <array>
#include <utility>

#include "jsdl/namespaces.h"
#include "jsdl/sections.h"

namespace gridgate::jsdl {
namespace {

using xml::Element;

// Linux passes no longer argument or variable to a program.
constexpr size_t kLongestArgument = 128 * kKiB - 1;

constexpr std::array kPosixLimits = {
    Feature::FileSizeLimit,     Feature::CoreDumpLimit,        Feature::DataSegmentLimit, Feature::LockedMemoryLimit,
    Feature::MemoryLimit,       Feature::OpenDescriptorsLimit, Feature::StackSizeLimit,   Feature::CPUTimeLimit,
    Feature::ProcessCountLimit, Feature::VirtualMemoryLimit,
};

Word exactWord(const Element& element, size_t overhead = 0) {
    if (element.text.size() + overhead > kLongestArgument) {
        element.fail(ErrorKind::Unsupported, "is longer than the {} bytes that a program can take", kLongestArgument);
    }
    return {xml::exactText(element), element.attribute("filesystemName")};
}

xml::Rule pathRule(std::string_view name, Word& path) {
    const auto read = [&path](const Element& element) {
        path = {xml::token(element), element.attribute("filesystemName")};
    };
    return {.name = name, .read = read, .emptyMatters = true, .attributes = {"filesystemName"}};
}

// What POSIXApplication and HPCProfileApplication share.
std::vector<xml::Rule> programRules(Program& program) {
    const auto argument = [&program](const Element& element) { program.arguments.push_back(exactWord(element)); };
    const auto variable = [&program](const Element& element) {
        const std::string name = element.attribute("name");
        if (name.empty() || contains(name, "=")) element.reject("needs a name attribute, without \"=\"");
        const Word value = exactWord(element, name.size() + 1);
        if (program.environment.emplace(name, value).first->second != value) {
            element.reject("{} is given two different values; keep one", excerpt(name));
        }
    };
    return {
        pathRule("Executable", program.executable),
        pathRule("Input", program.input),
        pathRule("Output", program.output),
        pathRule("Error", program.error),
        pathRule("WorkingDirectory", program.directory),
        {.name = "Argument", .read = argument, .repeats = true, .emptyMatters = true, .attributes = {"filesystemName"}},
        {.name = "Environment",
         .read = variable,
         .repeats = true,
         .emptyMatters = true,
         .attributes = {"name", "filesystemName"}},
        {"UserName", xml::into(program.user, xml::token)},
    };
}

std::vector<xml::Rule> posixRules(JobRequest& request) {
    std::vector<xml::Rule> rules = programRules(request.program);
    for (const Feature limit : kPosixLimits) {
        rules.push_back({nameOf(limit), [&request, limit](const Element& element) {
                             request.program.limits[limit] = xml::wholeNumber(element);
                         }});
    }
    rules.push_back({"WallTimeLimit", [&request](const Element& element) {
                         setWallTime(element, Seconds(xml::wholeNumber(element)), request);
                     }});
    rules.push_back({"GroupName", xml::into(request.program.group, xml::token)});
    rules.push_back({"PipeSizeLimit", xml::unsupported()});
    rules.push_back({"ThreadCountLimit", xml::unsupported()});
    return rules;
}

}  // namespace

void setWallTime(const Element& element, Seconds wallTime, JobRequest& request) {
    if (wallTime <= Seconds(0) || wallTime > kLongestDuration) {
        element.reject("is {} seconds; it must be between 1 second and 100 years", wallTime.count());
    }
    if (request.wallTime && *request.wallTime != wallTime) {
        element.reject("is {}, but the wall time was already given as {}; keep one", readable(wallTime),
                       readable(*request.wallTime));
    }
    request.wallTime = wallTime;
}

void readApplication(xml::Reader& reader, const Element& application, JobRequest& request) {
    const std::vector<std::string_view> hpcProfile = {kHpcProfile, kHpcProfileDraft};
    bool described = false;
    const auto program = [&](const Element& element) {
        if (std::exchange(described, true)) element.reject("is a second program in one Application; keep one");
        if (element.uri == kPosix) return reader.readChildren(element, {{{kPosix}, posixRules(request)}});
        if (element.uri == kSpmd)
            return reader.readChildren(element, {{{kPosix, kSpmd}, posixRules(request)}, {{kSpmd}, spmdRules()}});
        reader.readChildren(element, {{hpcProfile, programRules(request.program)}});
    };
    const auto programRule = [&](std::string_view name) {
        return xml::Rule{.name = name, .read = program, .attributes = {"name"}};
    };
    reader.readChildren(application, {{{kJsdl},
                                       {{"ApplicationName", xml::into(request.application, xml::token)},
                                        {"ApplicationVersion", xml::into(request.applicationVersion, xml::token)},
                                        {"Description", xml::exactText}}},
                                      {{kPosix}, {programRule("POSIXApplication")}},
                                      {{kSpmd}, {programRule("SPMDApplication")}},
                                      {hpcProfile, {programRule("HPCProfileApplication")}}});
}

}  // namespace gridgate::jsdl
