#include "forms/job_editor.h"

#include "forms/form.h"
#include "jsdl/namespaces.h"

namespace gridgate::forms {
namespace {

using xml::Element;

// The children that an element may have, in their schema's order. Any others come after them.
struct Content {
    std::string_view parent;
    std::string_view children;
};

constexpr std::string_view kProgram = "POSIXApplication";
const Strings kPrograms = {"POSIXApplication", "HPCProfileApplication", "SPMDApplication"};

constexpr Content kContents[] = {
    {"JobDefinition", "JobDescription"},
    {"JobDescription", "JobIdentification Application Resources DataStaging"},
    {"JobIdentification", "JobName Description JobAnnotation JobProject"},
    {"Application", "ApplicationName ApplicationVersion Description POSIXApplication"},
    {kProgram,
     "Executable Argument Input Output Error WorkingDirectory Environment WallTimeLimit FileSizeLimit CoreDumpLimit "
     "DataSegmentLimit LockedMemoryLimit MemoryLimit OpenDescriptorsLimit PipeSizeLimit StackSizeLimit CPUTimeLimit "
     "ProcessCountLimit VirtualMemoryLimit ThreadCountLimit UserName GroupName"},
    {"Resources",
     "CandidateHosts FileSystem ExclusiveExecution OperatingSystem CPUArchitecture IndividualCPUSpeed "
     "IndividualCPUTime IndividualCPUCount IndividualNetworkBandwidth IndividualPhysicalMemory IndividualVirtualMemory "
     "IndividualDiskSpace TotalCPUTime TotalCPUCount TotalPhysicalMemory TotalVirtualMemory TotalDiskSpace "
     "TotalResourceCount"},
    {"CandidateHosts", "HostName"},
    {"CPUArchitecture", "CPUArchitectureName"},
    {"NodeProperties", "NodeProperty"},
    {"ConsumableResources", "Resource"},
};

// Null for an extension that stands in JobDescription itself.
const Content* contentWith(std::string_view name) {
    const auto* found =
        std::ranges::find_if(kContents, [&](const Content& each) { return isAmong(name, split(each.children, " ")); });
    return found == std::end(kContents) ? nullptr : found;
}

bool isAmount(std::string_view name) {
    return name.starts_with("Total") || name.starts_with("Individual");
}

Element elementIn(std::string_view uri, std::string_view name, std::string text = {}) {
    Element element = newElement(name, std::move(text));
    element.uri = uri;
    element.scope = std::make_shared<xml::Scope>(xml::Scope{{{"", element.uri}}, nullptr});
    return element;
}

std::string_view uriFor(std::string_view name, const Element& parent) {
    if (name == kProgram || parent.uri == jsdl::kSpmd) return jsdl::kPosix;
    return contentWith(name) == nullptr ? jsdl::kExtensions : std::string_view(parent.uri);
}

void fill(Element& element, const std::string& text) {
    element.attributes.clear();
    element.children.clear();
    element.text = isAmount(element.name) ? "" : carried(text);
    if (isAmount(element.name)) element.children.push_back(newElement("Exact", text));
}

// At any depth, but not in a Sweep, whose elements have meanings of their own.
void eraseWhere(Element& parent, const std::function<bool(Element&)>& holds) {
    for (auto child = parent.children.begin(); child != parent.children.end();) {
        if (holds(*child)) {
            child = parent.children.erase(child);
            continue;
        }
        if (child->name != "Sweep") eraseWhere(*child, holds);
        ++child;
    }
}

Element* findIn(Element& parent, const Strings& names) {
    for (Element& child : parent.children) {
        if (Element* found = isAmong(child.name, names) ? &child : findIn(child, names)) return found;
    }
    return nullptr;
}

}  // namespace

const std::string& carried(const std::string& text) {
    if (text == wellFormed(text)) return text;
    fail(ErrorKind::Invalid, "\"{}\" has a control character or is not UTF-8, which JSDL cannot carry", excerpt(text));
}

JobEditor::JobEditor() : definition_(newElement("JobDefinition")) {}

std::string JobEditor::text(std::string_view name) const {
    const Element* element = definition_.find(name);
    return element == nullptr ? "" : isAmount(name) ? element->childText("Exact") : element->text;
}

Element& JobEditor::parentFor(std::string_view name) {
    const Content* content = contentWith(name);
    const std::string_view parent = content == nullptr ? "JobDescription" : content->parent;
    if (parent == "JobDefinition") return definition_;
    Element* found = findIn(definition_, parent == kProgram ? kPrograms : Strings{std::string(parent)});
    return found != nullptr ? *found : insert(parent, "");
}

Element& JobEditor::insert(std::string_view name, const std::string& text) {
    Element& parent = parentFor(name);
    const Content* content = contentWith(name);
    const std::vector<std::string_view> order = split(content == nullptr ? "" : content->children, " ");
    const auto rankOf = [&](std::string_view each) { return std::ranges::find(order, each) - order.begin(); };
    const auto mayPrecede = [&](const Element& each) { return rankOf(each.name) <= rankOf(name); };
    const auto place = std::find_if(parent.children.rbegin(), parent.children.rend(), mayPrecede).base();
    Element element = elementIn(uriFor(name, parent), name);
    fill(element, text);
    return *parent.children.insert(place, std::move(element));
}

// An element that is there keeps its place, where a sweep may look for it.
void JobEditor::set(std::string_view name, const std::string& text) {
    bool isSet = false;
    eraseWhere(definition_, [&](Element& each) {
        if (each.name != name || std::exchange(isSet, true)) return each.name == name;
        fill(each, text);
        return false;
    });
    if (!isSet) insert(name, text);
    changed_.emplace(name);
}

void JobEditor::add(std::string_view name, const std::string& text) {
    const auto isSame = [&](const Element& each) { return each.name == name && each.text == text; };
    if (name == "Argument" || std::ranges::none_of(parentFor(name).children, isSame)) insert(name, text);
    changed_.emplace(name);
}

void JobEditor::setNamed(std::string_view name, const std::string& key, const std::string& text) {
    bool isSet = false;
    eraseWhere(definition_, [&](Element& each) {
        const bool isIt = each.name == name && each.attribute("name") == key;
        if (!isIt || std::exchange(isSet, true)) return isIt;
        fill(each, text);
        each.attributes = {{"", "name", "name", key}};
        return false;
    });
    if (!isSet) addNamed(name, key, text);
    changed_.emplace(name);
}

void JobEditor::addNamed(std::string_view name, const std::string& key, const std::string& text) {
    const std::vector<xml::Attribute> attributes = {{"", "name", "name", carried(key)}};
    insert(name, text).attributes = attributes;
    changed_.emplace(name);
}

void JobEditor::setScript(const std::string& script) {
    remove({"Script"});
    if (script == wellFormed(script)) return set("Script", script);
    std::string encoded;
    for (const char c : script) {
        const bool isPlain = c == '\n' || (c >= ' ' && c <= '~' && c != '%');
        encoded += isPlain ? std::string(1, c) : percentEncoded({&c, 1});
    }
    insert("Script", encoded).attributes = {{"", "encoding", "encoding", "percent"}};
}

void JobEditor::addExtension(Element element) {
    changed_.emplace(element.name);
    parentFor(element.name).children.push_back(std::move(element));
}

void JobEditor::addStaging(const std::string& name, std::string_view end, const std::string& url,
                           std::string_view flag) {
    std::vector<Element> children = {newElement("FileName", carried(name)), newElement("CreationFlag", "overwrite")};
    if (!end.empty()) children.push_back(newElement(end));
    if (!url.empty()) children.back().children = {newElement("URI", carried(url))};
    if (!flag.empty()) children.push_back(newElement(flag, "true"));
    insert("DataStaging", "").children = std::move(children);
}

void JobEditor::remove(const Strings& names) {
    eraseWhere(definition_, [&](const Element& each) { return isAmong(each.name, names); });
}

}  // namespace gridgate::forms
