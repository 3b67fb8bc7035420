#include "client/documents.h"

#include <filesystem>

#include "ardl/reservation_definition.h"
#include "client/time_flags.h"
#include "jsdl/namespaces.h"
#include "jsdl/sweep.h"
#include "model/labels.h"
#include "model/size.h"
#include "xml/parser.h"
#include "xml/writer.h"

namespace gridgate::client {
namespace {

using xml::Element;

// XML cannot carry every byte, and replacing one would run a different command.
const std::string& carried(const std::string& text, std::string_view what) {
    if (text != wellFormed(text)) {
        fail(ErrorKind::Invalid, "{} \"{}\" has a control character or is not UTF-8, which JSDL cannot carry", what,
             excerpt(text));
    }
    return text;
}

Element newElement(std::string_view uri, std::string_view name, const std::string& text = {}) {
    Element element;
    element.uri = uri;
    element.name = element.qualifiedName = name;
    element.text = text;
    element.scope = std::make_shared<xml::Scope>(xml::Scope{{{"", element.uri}}, nullptr});
    return element;
}

// Puts a JSDL element before those that the schema has after it, and before extensions.
Element& insertInOrder(Element& parent, Element child, const Strings& followers) {
    const auto place = std::ranges::find_if(
        parent.children, [&](const Element& each) { return each.uri != jsdl::kJsdl || isAmong(each.name, followers); });
    return *parent.children.insert(place, std::move(child));
}

Element& section(Element& parent, std::string_view name, const Strings& followers) {
    const auto found = std::ranges::find(parent.children, name, &Element::name);
    return found != parent.children.end() ? *found : insertInOrder(parent, newElement(jsdl::kJsdl, name), followers);
}

void removeAll(Element& parent, const Strings& names) {
    std::erase_if(parent.children, [&](const Element& child) { return isAmong(child.name, names); });
    for (Element& child : parent.children) removeAll(child, names);
}

void setResource(Element& description, const std::string& name, int64_t amount, const Strings& followers) {
    removeAll(description, {name});
    Element& range =
        insertInOrder(section(description, "Resources", {"DataStaging"}), newElement(jsdl::kJsdl, name), followers);
    range.children.push_back(newElement(jsdl::kJsdl, "Exact", std::to_string(amount)));
}

void setExtension(Element& description, const std::string& name, const std::string& value) {
    if (value.empty()) return;
    removeAll(description, {name});
    description.children.push_back(newElement(jsdl::kExtensions, name, carried(value, name)));
}

void removeLabel(Element& parent, const std::string& name) {
    std::erase_if(parent.children, [&](const Element& each) {
        return each.is(jsdl::kExtensions, "Label") && each.attribute("name") == name;
    });
    for (Element& child : parent.children) removeLabel(child, name);
}

void setLabel(Element& description, const std::string& written) {
    const auto [name, value] = WrittenLabel::from(carried(written, "the label"));
    removeLabel(description, name);
    description.children.emplace_back(newElement(jsdl::kExtensions, "Label", value.value_or(""))).attributes = {
        {"", "name", "name", name}};
}

}  // namespace

Element jobFromCommand(const Strings& command) {
    xml::Writer out;
    out.open("JobDefinition").attribute("xmlns", jsdl::kJsdl).open("JobDescription");
    out.open("JobIdentification").leaf("JobName", std::filesystem::path(command.front()).filename().native()).close();
    out.open("Application").open("HPCProfileApplication").attribute("xmlns", jsdl::kHpcProfile);
    out.leaf("Executable", carried(command.front(), "the command"));
    for (size_t i = 1; i < command.size(); ++i) out.leaf("Argument", carried(command[i], "the argument"));
    return xml::parse(out.finish());
}

void applyFlags(Element& jobDefinition, const JobFlags& flags) {
    if (!jobDefinition.is(jsdl::kJsdl, "JobDefinition")) return;
    Element& description = section(jobDefinition, "JobDescription", {});
    if (!flags.name.empty()) {
        removeAll(description, {"JobName"});
        std::vector<Element>& names =
            section(description, "JobIdentification", {"Application", "Resources", "DataStaging"}).children;
        names.insert(names.begin(), newElement(jsdl::kJsdl, "JobName", carried(flags.name, "the name")));
    }
    const Strings afterMemory = {"TotalVirtualMemory", "TotalDiskSpace", "TotalResourceCount"};
    if (!flags.memory.empty()) {
        const std::optional<Bytes> size = parseSize(flags.memory);
        if (!size || parseNumber<double>(flags.memory)) {
            fail(ErrorKind::Invalid, "--memory is \"{}\"; give a size with its unit, such as 512M or 8GiB",
                 excerpt(flags.memory));
        }
        setResource(description, "TotalPhysicalMemory", size->count, afterMemory);
    }
    if (flags.cpus) {
        Strings afterCpus = afterMemory;
        afterCpus.emplace_back("TotalPhysicalMemory");
        setResource(description, "TotalCPUCount", *flags.cpus, afterCpus);
    }
    if (!flags.host.empty()) {
        std::vector<Element>& resources = section(description, "Resources", {"DataStaging"}).children;
        resources.insert(resources.begin(), newElement(jsdl::kJsdl, "CandidateHosts"))->children = {
            newElement(jsdl::kJsdl, "HostName", flags.host)};
    }
    if (!flags.time.empty()) {
        removeAll(description, {"WallTimeLimit"});
        setExtension(description, "WallTime", durationFlag("--time", flags.time));
    }
    setExtension(description, "Queue", flags.queue);
    setExtension(description, "Reservation", flags.reservation);
    setExtension(description, "Rerunnable", flags.rerunnable ? "true" : "");
    setExtension(description, "Notify", flags.notify);
    for (const std::string& label : flags.labels) setLabel(description, label);
}

void preferOneHost(Element& jobDefinition) {
    setExtension(section(jobDefinition, "JobDescription", {}), "PreferOneHost", "true");
}

void checkFlagsAreNotSwept(const Element& jobDefinition, const JobFlags& flags) {
    if (!jsdl::Sweep::isIn(jobDefinition)) return;
    std::optional<jsdl::Sweep> sweep;
    try {
        sweep.emplace(jobDefinition, Strings{});
    } catch (const Error&) {
        return;  // the service says what is wrong, under its own settings
    }
    for (const int64_t number : {sweep->numbers().first(), sweep->numbers().last()}) {
        const Element member = sweep->member(number);
        Element flagged = member;
        applyFlags(flagged, flags);
        for (const char* name : {"JobName", "Queue", "Reservation", "Rerunnable", "Notify", "WallTime", "TotalCPUCount",
                                 "TotalPhysicalMemory"}) {
            const auto textIn = [&](const Element& job) {
                return job.find(name) == nullptr ? "" : xml::serialise(*job.find(name));
            };
            if (textIn(member) != textIn(flagged))
                fail(ErrorKind::Invalid, "the sweep assigns {}, and so does a flag; keep one", name);
        }
    }
}

void awaitUpload(Element& jobDefinition, const std::string& name) {
    if (!jobDefinition.is(jsdl::kJsdl, "JobDefinition")) return;
    Element& description = section(jobDefinition, "JobDescription", {});
    for (const Element& each : description.children) {
        const Element* source = each.name == "DataStaging" ? each.child("Source") : nullptr;
        if (source == nullptr || std::filesystem::path(each.childText("FileName")).lexically_normal() != name) continue;
        if (source->childText("URI").empty() && trim(source->text).empty()) return;
        source->reject("fetches {}, and so does --input; keep one", excerpt(name));
    }
    insertInOrder(description, newElement(jsdl::kJsdl, "DataStaging"), {}).children = {
        newElement(jsdl::kJsdl, "FileName", name), newElement(jsdl::kJsdl, "CreationFlag", "overwrite"),
        newElement(jsdl::kJsdl, "Source")};
}

Element reservationFromFlags(const ReservationFlags& flags) {
    if (!flags.slots || (flags.duration.empty() && flags.end.empty())) {
        fail(ErrorKind::Invalid, "give an ARDL file, or --slots and --duration");
    }
    xml::Writer out;
    out.open("ReservationDefinition").attribute("xmlns", ardl::kArdl).open("ReservationDescription");
    out.open("ReservationIdentification").leafIfAny("ReservationName", carried(flags.name, "the name")).close();
    out.open("TimeWindow");
    if (flags.start != "now") out.leafIfAny("StartTime", timeFlag("--start", flags.start));
    out.leafIfAny("EndTime", timeFlag("--end", flags.end));
    if (!flags.duration.empty()) out.leaf("Duration", durationFlag("--duration", flags.duration));
    out.close().open("Resources").leaf("ReservedSlotsCount", std::to_string(*flags.slots));
    return xml::parse(out.finish());
}

}  // namespace gridgate::client
