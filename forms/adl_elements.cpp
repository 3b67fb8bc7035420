// The elements of ADL, the XML that ARC's clients send.
#include "forms/arc_draft.h"
#include "forms/directives.h"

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
    if (!isAmong(text, Strings{"true", "1", "false", "0"})) cannot("must be true or false");
    return text == "true" || text == "1";
}

int64_t secondsOf(const std::string& text) {
    const int64_t seconds = parseNumber<int32_t>(text).value_or(0);
    if (seconds <= 0) cannot(fmt::format("is \"{}\"; write a number of seconds above zero", excerpt(text)));
    return seconds;
}

// Two elements can say this.
void setSlotsPerHost(JobDraft& draft, const std::string& text) {
    if (const std::optional<int64_t> earlier = draft.number("TasksPerHost"); earlier && earlier != countIn(text))
        draft.note(fmt::format("replaces the {} slots on each host that the job asked for before", *earlier));
    draft.set("TasksPerHost", countIn(text));
}

class Reader {
public:
    explicit Reader(ArcDraft& job) : job_(job), draft_(job.draft()) {}

    void readJob(const Element& root) {
        const auto identify = [&](const Element& each) {
            readChildren(each, {{"Name", as(textInto("JobName"))},
                                {"Description", advice()},
                                {"Type", advice()},
                                {"Annotation", advice(), true}});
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
        std::set<const Rule*> used;
        bool hasText = !trim(parent.text).empty();
        for (const Element& child : parent.children) {
            hasText = hasText || !trim(child.tail).empty();
            job_.obey(child.name, child.line, [&] {
                const auto rule = std::ranges::find_if(
                    rules, [&](const Rule& each) { return equalIgnoringCase(each.name, child.name); });
                if (rule == rules.end() || !isAmong(child.uri, kNamespaces))
                    cannot(fmt::format("is not offered in {}; remove it", parent.name));
                if (!used.insert(&*rule).second && !rule->repeats) cannot("is given twice; keep one");
                for (const xml::Attribute& each : child.attributes) {
                    if (each.name != "optional" || child.name != "RuntimeEnvironment")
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

    Read advice() {
        return [this](const Element&) { job_.noteAsAdvice(); };
    }

    static Read into(std::string& text) {
        return [&text](const Element& element) { text = textOf(element); };
    }

    Read uriInto(std::string& uri) {
        return [this, &uri](const Element& element) {
            readChildren(element, {{"URI", into(uri)}, {"DelegationID", advice()}});
            if (uri.empty() && element.name == "Target") cannot("has no URI; remove it to keep the file");
        };
    }

    void readApplication(const Element& application) {
        readChildren(application, {{"Executable", by(&Reader::readExecutable)},
                                   {"Input", as(textInto("Input"))},
                                   {"Output", as(textInto("Output"))},
                                   {"Error", as(textInto("Error"))},
                                   {"Environment", by(&Reader::readVariable), true},
                                   {"LoggingDirectory", advice()},
                                   {"Priority", advice()},
                                   {"Rerun", advice()}});
    }

    void readExecutable(const Element& executable) {
        const auto addArgument = [&](const Element& each) { draft_.add("Argument", exactTextOf(each)); };
        readChildren(executable, {{"Path", as(textInto("Executable"))}, {"Argument", addArgument, true}});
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
                      {"countpernode", as(setSlotsPerHost)},
                      {"jobname", as(textInto("JobName"))}});
    }

    void readSlots(const Element& slots) {
        const auto setExclusive = [](JobDraft& draft, const std::string& text) {
            draft.set("ExclusiveExecution", isTrue(text) ? "true" : "false");
        };
        readChildren(slots, {{"NumberOfSlots", as(countInto("Tasks"))},
                             {"SlotsPerHost", as(setSlotsPerHost)},
                             {"ExclusiveExecution", as(setExclusive)}});
    }

    void readRuntimeEnvironment(const Element& environment) {
        std::string name;
        readChildren(environment, {{"Name", into(name)}});
        const std::string optional = environment.attribute("optional");
        job_.addRuntimeEnvironment(name, !optional.empty() && isTrue(optional));
    }

    void readStaging(const Element& staging) {
        readChildren(staging, {{"InputFile", by(&Reader::readInput), true},
                               {"OutputFile", by(&Reader::readOutput), true},
                               {"DelegationID", advice()}});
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
        std::string target;
        readChildren(file, {{"Name", into(name)}, {"Target", uriInto(target)}});
        job_.addOutput(name, target);
    }

    ArcDraft& job_;
    JobDraft& draft_;
};

}  // namespace

void readAdl(const Element& root, ArcDraft& job) {
    if (root.name != "ActivityDescription")
        root.reject("cannot be read, since a file may have only one job; give each ActivityDescription its own");
    for (const xml::Attribute& each : root.attributes) {
        if (each.name != "schemaLocation")
            root.reject("has the attribute {}, which is not offered", excerpt(each.name));
    }
    Reader(job).readJob(root);
}

}  // namespace gridgate::forms
