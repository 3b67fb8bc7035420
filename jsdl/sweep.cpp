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

bool isArray(const Element& element) {
    return element.is(kExtensions, "Array");
}

Element* descriptionIn(Element& definition) {
    const auto found = std::ranges::find(definition.children, "JobDescription", &Element::name);
    return found == definition.children.end() ? nullptr : &*found;
}

MemberNumbers numbersIn(const Element& element) {
    const std::optional<MemberNumbers> numbers = MemberNumbers::parse(xml::token(element));
    if (!numbers) {
        element.reject("is \"{}\"; it must be numbers and ranges from 0 to {}, such as 0-9:2,15", excerpt(element.text),
                       MemberNumbers::kLargest);
    }
    return *numbers;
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
    const Element* description = definition.child("JobDescription");
    return std::ranges::any_of(definition.children, isSweep) ||
           (description != nullptr && std::ranges::any_of(description->children, isArray));
}

Sweep::Sweep(Element definition, const Strings& ignoredNamespaces)
    : job_(std::move(definition)), ignored_(ignoredNamespaces), isSweep_(isIn(job_)) {
    std::optional<Element> chosen;
    if (Element* description = descriptionIn(job_)) {
        for (const Element& child : description->children) {
            const bool isChoice = child.is(kExtensions, "Members");
            if (!isSweep_ && (isChoice || child.is(kExtensions, "MaxRunning")))
                child.reject("needs an Array or a Sweep");
            if (isChoice && std::exchange(chosen, child)) child.reject("appears twice");
        }
        std::erase_if(description->children, [](const Element& child) { return child.is(kExtensions, "Members"); });
    }
    if (!isSweep_) return;
    if (std::ranges::any_of(job_.children, isSweep)) readLevels();
    readArray();
    if (chosen) choose(*chosen);
}

void Sweep::readArray() {
    Element* description = descriptionIn(job_);
    if (description == nullptr) return;
    const auto array = std::ranges::find_if(description->children, isArray);
    if (array == description->children.end()) return;
    if (!levels_.empty()) array->reject("does not go with a Sweep; keep one");
    numbers_ = numbersIn(*array);
    array->text = numbers_.text();  // in order, so that each member reads it quickly
    line_ = array->line;
}

void Sweep::choose(const Element& members) {
    const MemberNumbers chosen = numbersIn(members);
    constexpr int64_t kMostChosen = 10'000'000;
    if (chosen.size() > std::min(size(), kMostChosen)) members.reject("names more members than there are");
    for (const int64_t number : chosen.all()) {
        if (!numbers_.has(number)) members.reject("names {}, but there is no such member", number);
    }
    numbers_ = chosen;
}

void Sweep::readLevels() {
    const auto first = std::stable_partition(job_.children.begin(), job_.children.end(), std::not_fn(isSweep));
    Element sweeps;
    sweeps.name = job_.name;
    sweeps.children.assign(first, job_.children.end());
    line_ = first->line;
    job_.children.erase(first, job_.children.end());

    xml::XPath xpath(job_);
    xml::Reader reader(ignored_);
    const auto add = [&](const Element& element) { levels_.push_back(readLevel(reader, element, xpath)); };
    reader.readChildren(sweeps, {{{kSweep}, {{.name = "Sweep", .read = add, .repeats = true, .emptyMatters = true}}}});
    if (!reader.isFaultless()) reportUnsupported(reader, job_, ignored_);
    reader.finish();
    numbers_ = MemberNumbers::upTo(count(levels_, {}));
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
    const auto fileSweep = [&](const Element& inner) {
        for (const FileToken& token : readFileSweep(reader, inner)) {
            if (++parameters_ > kMostParameters)
                inner.fail(ErrorKind::TooLarge, "makes over {} parameters", kMostParameters);
            assignment.tokens.push_back(token);
            if (token.usual) defaults_.push_back(token);
            longestValues_ += std::ssize(token.file) + std::ssize(token.token) + std::ssize(token.usual.value_or(""));
        }
    };
    const xml::Rule files{.name = "FileSweep", .read = fileSweep, .repeats = true, .emptyMatters = true};
    reader.readChildren(
        element,
        {{{kSweep}, {{.name = "DocumentNode", .read = node, .repeats = true}}},
         {{kSweep, kFileSweep}, {files}},
         {{kSweepFunctions, kSweep},
          {{.name = "Values", .read = function, .emptyMatters = true}, loop("LoopInteger"), loop("LoopDouble")}}});
    reader.ifFaultless([&] {
        if (assignment.parameters.empty() && assignment.tokens.empty())
            element.reject("needs a DocumentNode or a FileSweep");
        if (!assignment.function) element.reject("needs Values, LoopInteger or LoopDouble");
    });
    longestValues_ += static_cast<int64_t>(longest * (assignment.parameters.size() + assignment.tokens.size()));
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
    if (!isSweep_) return;
    const std::string name = levels_.empty() ? "Array" : "Sweep";
    const auto refuseIt = [&](const std::string& why) {
        const std::string members = size() == kUncountable ? "over 10^18" : std::to_string(size());
        throw Error(ErrorKind::TooLarge,
                    Problem{fmt::format("{} has {} members, {}; split it", name, members, why), name, line_});
    };
    if (size() > most) refuseIt(fmt::format("but the most is {} (limits.sweep_size)", most));
    if (product(size(), std::ssize(xml::serialise(job_)) + longestValues_) > kMostInAll.count)
        refuseIt("whose documents would come to over " + readable(kMostInAll));
}

Element Sweep::member(int64_t number) const {
    std::vector<std::pair<const SweepParameter*, std::string>> changes;
    std::vector<std::pair<const FileToken*, std::string>> substitutions;
    int64_t index = number - 1;
    for (const std::vector<Level>* levels = &levels_; !levels->empty();) {
        auto level = levels->begin();
        while (index >= level->size) index -= level++->size;
        for (const auto& [parameters, tokens, function] : level->assignments) {
            const std::string value = function->at(index / level->sizeOfInner);
            for (const SweepParameter& each : parameters) changes.emplace_back(&each, value);
            for (const FileToken& each : tokens) substitutions.emplace_back(&each, value);
        }
        index %= level->sizeOfInner;
        levels = &level->inner;
    }
    // From the end of each text, so that the offsets before stay true.
    std::ranges::sort(changes, std::greater(), [](const auto& change) { return change.first->offset; });
    Element job = job_;
    for (const auto& [parameter, value] : changes)
        parameter->place.textIn(job).replace(parameter->offset, parameter->length, value);

    for (const FileToken& token : defaults_) {
        const auto isAssigned = [&](const auto& each) { return each.first->isSameAs(token); };
        if (std::ranges::none_of(substitutions, isAssigned)) substitutions.emplace_back(&token, token.usual.value());
    }
    if (Element* description = descriptionIn(job)) {
        for (const auto& [token, value] : substitutions) description->children.push_back(token->substitution(value));
    }
    return job;
}

void Sweep::forEachRequest(const std::function<void(int64_t, JobRequest)>& use) const {
    for (const int64_t number : numbers_.all()) {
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
