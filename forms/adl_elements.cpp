// The elements of ADL, the XML that ARC's clients send.
#include "forms/arc_draft.h"
#include "forms/directives.h"
#include "xml/reader.h"

namespace gridgate::forms {
namespace {

using xml::Element;

constexpr std::array<std::string_view, 3> kNamespaces = {"http://www.eu-emi.eu/es/2010/12/adl",
                                                         "http://www.nordugrid.org/es/2011/12/nordugrid-adl", ""};

struct Rule {
    std::string_view name;
    std::function<void(const Element&)> obey;
    bool repeats = false;
};

const std::string& exactTextOf(const Element& element) {
    if (!element.children.empty()) cannot("must have only text");
    return element.text;
}

std::string textOf(const Element& element) {
    return std::string(trim(exactTextOf(element)));
}

bool isTrue(const std::string& text) {
    const std::optional<bool> value = xml::parseBoolean(text);
    if (!value) cannot("must be true or false");
    return *value;
}

bool isOptional(const Element& element) {
    return !element.attribute("optional").empty() && isTrue(element.attribute("optional"));
}

bool haveSameContent(const Element& left, const Element& right) {
    return left.name == right.name && trim(left.text) == trim(right.text) &&
           std::ranges::equal(left.children, right.children, haveSameContent);
}

int64_t secondsOf(const std::string& text) {
    const int64_t seconds = parseNumber<int32_t>(text).value_or(0);
    if (seconds <= 0) cannot(fmt::format("is \"{}\"; write a number of seconds above zero", excerpt(text)));
    return seconds;
}

// HTCondor adds a SlotsPerHost of its own accord, so what the submitter has written comes before that.
void setCountPerNode(JobDraft& draft, const std::string& text) {
    draft.obeyLast([&draft, count = countIn(text)] {
        if (const std::optional<int64_t> other = draft.number("TasksPerHost"); other && other != count)
            draft.note(fmt::format("replaces the {} of SlotsPerHost", *other));
        draft.set("TasksPerHost", count);
    });
}

void checkExitCodeOfSuccess(JobDraft& /*draft*/, const std::string& text) {
    if (parseNumber(text) != 0) cannot("can only be 0");
}

class Reader {
public:
    explicit Reader(ArcDraft& job) : job_(job), draft_(job.draft()) {}

    void readJob(const Element& root) {
        const auto identify = [&](const Element& each) {
            readChildren(each, {{"Name", as(textInto("JobName"))},
                                {"Description", advice()},
                                {"Type", advice()},
                                {"Annotation", advice(), true},
                                {"ActivityOldID", advice(), true}});
        };
        readChildren(root, {{"ActivityIdentification", identify},
                            {"Application", by(&Reader::readApplication)},
                            {"Resources", by(&Reader::readResources)},
                            {"DataStaging", by(&Reader::readStaging)}});
    }

private:
    using Read = std::function<void(const Element&)>;

    // Brokers paste in elements of their own making, so letter case does not matter.
    void readChildren(const Element& parent, const std::vector<Rule>& rules) {
        std::map<const Rule*, const Element*> used;
        bool hasText = !trim(parent.text).empty();
        for (const Element& child : parent.children) {
            hasText = hasText || !trim(child.tail).empty();
            job_.obey(child.name, child.line, [&] {
                const auto rule = std::ranges::find_if(
                    rules, [&](const Rule& each) { return equalIgnoringCase(each.name, child.name); });
                if (rule == rules.end() || !isAmong(child.uri, kNamespaces)) {
                    if (isOptional(child)) return draft_.note("is optional, and is not offered");
                    cannot(fmt::format("is not offered in {}; remove it", parent.name));
                }
                if (const auto [earlier, isNew] = used.emplace(&*rule, &child); !isNew && !rule->repeats) {
                    if (!haveSameContent(*earlier->second, child)) cannot("is given twice; keep one");
                    return;
                }
                for (const xml::Attribute& each : child.attributes) {
                    if (each.name != "optional")
                        cannot(fmt::format("has the attribute {}, which is not offered", excerpt(each.name, 40)));
                }
                rule->obey(child);
            });
        }
        if (hasText) job_.obey(parent.name, parent.line, [] { cannot("must have only elements, and no text"); });
    }

    Read by(void (Reader::*read)(const Element&)) {
        return [this, read](const Element& element) { (this->*read)(element); };
    }

    // For an element that means what a batch script's option does.
    Read as(const Obey& obey) {
        return [this, obey](const Element& element) { obey(draft_, textOf(element)); };
    }

    Read with(void (ArcDraft::*set)(const std::string&)) {
        return [this, set](const Element& element) { (job_.*set)(textOf(element)); };
    }

    Read advice() {
        return [this](const Element&) { job_.noteAsAdvice(); };
    }

    static Read into(std::string& text) {
        return [&text](const Element& element) { text = textOf(element); };
    }

    Read uriInto(std::string& uri) {
        return [this, &uri](const Element& element) {
            readChildren(element, {{"URI", into(uri)},
                                   {"Option", by(&Reader::readUrlOption), true},
                                   {"DelegationID", with(&ArcDraft::setDelegation)}});
            if (uri.empty() && element.name == "Target") cannot("has no URI; remove it to keep the file");
        };
    }

    void readUrlOption(const Element& option) {
        std::string name;
        std::string value;
        readChildren(option, {{"Name", into(name)}, {"Value", into(value)}});
        job_.noteUrlOption(name);
    }

    void readApplication(const Element& application) {
        readChildren(application, {{"Executable", by(&Reader::readExecutable)},
                                   {"Input", as(textInto("Input"))},
                                   {"Output", with(&ArcDraft::setOutput)},
                                   {"Error", with(&ArcDraft::setError)},
                                   {"Environment", by(&Reader::readVariable), true},
                                   {"LoggingDirectory", with(&ArcDraft::setLogFolder)},
                                   {"Priority", advice()},
                                   {"Rerun", with(&ArcDraft::setRestarts)}});
    }

    void readExecutable(const Element& executable) {
        const auto addArgument = [&](const Element& each) { job_.addArgument(exactTextOf(each)); };
        readChildren(executable, {{"Path", as(textInto("Executable"))},
                                  {"Argument", addArgument, true},
                                  {"FailIfExitCodeNotEqualTo", as(checkExitCodeOfSuccess)}});
    }

    void readVariable(const Element& variable) {
        std::string name;
        std::string value;
        readChildren(variable,
                     {{"Name", into(name)}, {"Value", [&](const Element& each) { value = exactTextOf(each); }}});
        job_.setVariable(name, value);
    }

    // glideinWMS puts xRSL's countpernode and jobname here.
    void readResources(const Element& resources) {
        const auto setBytes = [](JobDraft& draft, const std::string& text) {
            if (!parseNumber(text)) cannot("must be a number of bytes");
            setMemory(draft, "MemoryPerCpu", bytesIn(text, 1));
        };
        const auto setSeconds = [](JobDraft& draft, const std::string& text) { setWallTime(draft, secondsOf(text)); };
        readChildren(resources,
                     {{"QueueName", as(textInto("Queue"))},
                      {"SlotRequirement", by(&Reader::readSlots)},
                      {"IndividualPhysicalMemory", as(setBytes)},
                      {"WallTime", as(setSeconds)},
                      {"TotalCPUTime", [&](const Element& each) { job_.setCpuTime(secondsOf(textOf(each))); }},
                      {"Platform", as(textInto("CPUArchitectureName"))},
                      {"RuntimeEnvironment", by(&Reader::readRuntimeEnvironment), true},
                      {"DiskSpaceRequirement", advice()},
                      {"countpernode", as(setCountPerNode)},
                      {"jobname", as(textInto("JobName"))}});
    }

    void readSlots(const Element& slots) {
        const auto setExclusive = [](JobDraft& draft, const std::string& text) {
            draft.set("ExclusiveExecution", isTrue(text) ? "true" : "false");
        };
        readChildren(slots, {{"NumberOfSlots", as(countInto("Tasks"))},
                             {"SlotsPerHost", as(countInto("TasksPerHost"))},
                             {"ExclusiveExecution", as(setExclusive)}});
    }

    void readRuntimeEnvironment(const Element& environment) {
        WantedEnvironment wanted{.isOptional = isOptional(environment)};
        std::string version;
        const auto addOption = [&](const Element& each) { wanted.options.push_back(exactTextOf(each)); };
        readChildren(environment,
                     {{"Name", into(wanted.name)}, {"Version", into(version)}, {"Option", addOption, true}});
        if (!version.empty()) wanted.name += "-" + version;
        job_.addRuntimeEnvironment(wanted);
    }

    void readStaging(const Element& staging) {
        readChildren(staging, {{"InputFile", by(&Reader::readInput), true},
                               {"OutputFile", by(&Reader::readOutput), true},
                               {"DelegationID", with(&ArcDraft::setDelegation)}});
    }

    void readInput(const Element& file) {
        std::string name;
        std::string source;
        std::string isExecutable = "false";
        readChildren(file, {{"Name", into(name)},
                            {"Source", uriInto(source)},
                            {"IsExecutable", into(isExecutable)},
                            {"FileSize", advice()}});
        job_.addInput(name, source);
        if (isTrue(isExecutable)) job_.markExecutable(name);
    }

    void readOutput(const Element& file) {
        std::string name;
        Strings targets;
        const auto addTarget = [&](const Element& each) { uriInto(targets.emplace_back())(each); };
        readChildren(file, {{"Name", into(name)}, {"Target", addTarget, true}});
        if (targets.empty()) targets.emplace_back();
        for (const std::string& target : targets) job_.addOutput(name, target);
    }

    ArcDraft& job_;
    JobDraft& draft_;
};

}  // namespace

void readAdl(const Element& root, ArcDraft& job) {
    if (root.name == "ActivityDescriptions")
        root.reject("cannot be read, since a file may have only one job; give each ActivityDescription its own");
    if (root.name != "ActivityDescription") root.reject("is not ADL, whose root is ActivityDescription");
    for (const xml::Attribute& each : root.attributes) {
        if (each.name != "schemaLocation")
            root.reject("has the attribute {}, which is not offered", excerpt(each.name));
    }
    Reader(job).readJob(root);
}

}  // namespace gridgate::forms
