#include "jsdl/sweep.h"

#include "jsdl/job_definition.h"
#include "jsdl/namespaces.h"
#include "xml/writer.h"

namespace gridgate::jsdl {
namespace {

using xml::Element;

constexpr int64_t kUncountable = 1'000'000'000'000'000'000;
constexpr int64_t kMostParameters = 1000;
constexpr Bytes kMostInAll{512 * kMiB};

bool isSweep(const Element& element) {
    return element.is(kSweep, "Sweep");
}

int64_t product(int64_t left, int64_t right) {
    return left > kUncountable / right ? kUncountable : left * right;
}

// Mending the sweep would not be enough. Other faults may only be placeholders, which it would have replaced.
void reportUnsupported(xml::Reader& reader, const Element& job, const Strings& ignoredNamespaces) {
    try {
        read(job, ignoredNamespaces);
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Unsupported) reader.attempt([&] { throw Error(error); });
    }
}

// An SPMDApplication asks for CPUs and hosts that the document may not name.
void locateImplied(Problem& problem, const Element& job) {
    const Element* application = job.find("SPMDApplication");
    if (problem.line != 0 || application == nullptr || !problem.element.ends_with("Count")) return;
    problem = {"SPMDApplication's " + problem.message, application->name, application->line};
}

}  // namespace

bool Sweep::isIn(const Element& definition) {
    return std::ranges::any_of(definition.children, isSweep);
}

Sweep::Sweep(Element definition, const Strings& ignoredNamespaces)
    : job_(std::move(definition)), ignored_(ignoredNamespaces) {
    if (!isIn(job_)) return;
    const auto first = std::stable_partition(job_.children.begin(), job_.children.end(), std::not_fn(isSweep));
    Element sweeps;
    sweeps.name = job_.name;
    sweeps.children.assign(first, job_.children.end());
    line_ = first->line;
    job_.children.erase(first, job_.children.end());

    xml::XPath xpath(job_);
    xml::Reader reader(ignoredNamespaces);
    const auto add = [&](const Element& element) { levels_.push_back(readLevel(reader, element, xpath)); };
    reader.readChildren(sweeps, {{{kSweep}, {{.name = "Sweep", .read = add, .repeats = true, .emptyMatters = true}}}});
    if (!reader.isFaultless()) reportUnsupported(reader, job_, ignored_);
    reader.finish();
    size_ = count(levels_, {});
}

Sweep::Level Sweep::readLevel(xml::Reader& reader, const Element& element, xml::XPath& xpath) {
    Level level;
    const auto assignment = [&](const Element& inner) {
        Assignment read = readAssignment(reader, inner, xpath);
        if (!read.function) return;
        const int64_t others =
            level.assignments.empty() ? read.function->size() : level.assignments[0].function->size();
        if (read.function->size() != others) {
            inner.reject(
                "has {} values, but the one before it has {}; give both the same number, or nest a Sweep for every "
                "combination",
                read.function->size(), others);
        }
        level.assignments.push_back(std::move(read));
    };
    const auto nested = [&](const Element& inner) { level.inner.push_back(readLevel(reader, inner, xpath)); };
    reader.readChildren(element, {{{kSweep},
                                   {{.name = "Assignment", .read = assignment, .repeats = true},
                                    {.name = "Sweep", .read = nested, .repeats = true}}}});
    if (level.assignments.empty()) reader.ifFaultless([&] { element.reject("needs an Assignment"); });
    return level;
}

Sweep::Assignment Sweep::readAssignment(xml::Reader& reader, const Element& element, xml::XPath& xpath) {
    Assignment assignment;
    const auto node = [&](const Element& inner) {
        if (++parameters_ > kMostParameters) inner.fail(ErrorKind::TooLarge, "appears over {} times", kMostParameters);
        assignment.parameters.push_back(readParameter(reader, inner, job_, xpath));
    };
    size_t longest = 32;  // for a number
    const auto function = [&](const Element& inner) {
        if (assignment.function) inner.reject("is a second function in one Assignment; keep one");
        assignment.function.emplace(reader, inner);
        for (const Element& value : inner.children) longest = std::max(longest, value.text.size());
    };
    const auto loop = [&](std::string_view name) {
        return xml::Rule{.name = name, .read = function, .emptyMatters = true, .attributes = {"start", "end", "step"}};
    };
    const xml::Rule files{.name = "FileSweep",
                          .read = xml::unsupported("sweep an Argument or Environment instead"),
                          .emptyMatters = true};
    reader.readChildren(
        element,
        {{{kSweep}, {{.name = "DocumentNode", .read = node, .repeats = true}}},
         {{kSweep, "http://schemas.ogf.org/jsdl/2009/03/file-sweep"}, {files}},
         {{kSweepFunctions, kSweep},
          {{.name = "Values", .read = function, .emptyMatters = true}, loop("LoopInteger"), loop("LoopDouble")}}});
    reader.ifFaultless([&] {
        if (assignment.parameters.empty()) element.reject("needs a DocumentNode");
        if (!assignment.function) element.reject("needs Values, LoopInteger or LoopDouble");
    });
    longestValues_ += static_cast<int64_t>(longest * assignment.parameters.size());
    return assignment;
}

int64_t Sweep::count(std::vector<Level>& levels, const std::vector<SweepParameter>& outer) {
    int64_t total = 0;
    for (Level& level : levels) {
        std::vector<SweepParameter> assigned = outer;
        for (const Assignment& assignment : level.assignments) {
            for (const SweepParameter& each : assignment.parameters) {
                const auto earlier =
                    std::ranges::find_if(assigned, [&](const auto& other) { return each.overlaps(other); });
                if (earlier != assigned.end()) {
                    throw Error(
                        ErrorKind::Invalid,
                        Problem{fmt::format("Match selects text that line {} assigns too; keep one", earlier->line),
                                "Match", each.line});
                }
                assigned.push_back(each);
            }
        }
        if (!level.inner.empty()) level.sizeOfInner = count(level.inner, assigned);
        level.size = product(level.assignments[0].function->size(), level.sizeOfInner);
        total = std::min(total + level.size, kUncountable);
    }
    return total;
}

void Sweep::checkSize(int64_t most) const {
    if (levels_.empty()) return;
    const auto refuseIt = [&](const std::string& why) {
        const std::string members = size_ == kUncountable ? "over 10^18" : std::to_string(size_);
        throw Error(ErrorKind::TooLarge,
                    Problem{fmt::format("Sweep has {} members, {}; split it", members, why), "Sweep", line_});
    };
    if (size_ > most) refuseIt(fmt::format("but the most is {} (limits.sweep_size)", most));
    if (product(size_, std::ssize(xml::serialise(job_)) + longestValues_) > kMostInAll.count)
        refuseIt("whose documents would come to over " + readable(kMostInAll));
}

Element Sweep::member(int64_t number) const {
    std::vector<std::pair<const SweepParameter*, std::string>> changes;
    int64_t index = number - 1;
    for (const std::vector<Level>* levels = &levels_; !levels->empty();) {
        auto level = levels->begin();
        while (index >= level->size) index -= level++->size;
        for (const auto& [parameters, function] : level->assignments) {
            for (const SweepParameter& each : parameters)
                changes.emplace_back(&each, function->at(index / level->sizeOfInner));
        }
        index %= level->sizeOfInner;
        levels = &level->inner;
    }
    // From the end of each text, so that the offsets before stay true.
    std::ranges::sort(changes, std::greater(), [](const auto& change) { return change.first->offset; });
    Element job = job_;
    for (const auto& [parameter, value] : changes)
        parameter->place.textIn(job).replace(parameter->offset, parameter->length, value);
    return job;
}

void Sweep::forEachRequest(const std::function<void(int64_t, JobRequest)>& use) const {
    for (int64_t number = 1; number <= size_; ++number) {
        try {
            xml::locatingProblems(job_, [&] { use(number, read(member(number), ignored_)); });
        } catch (const Error& error) {
            std::vector<Problem> problems = error.problems();
            for (Problem& problem : problems) {
                locateImplied(problem, job_);
                if (!levels_.empty()) problem.message += fmt::format(" (in member {} of the sweep)", number);
            }
            throw Error(error.kind(), problems);
        }
    }
}

}  // namespace gridgate::jsdl
