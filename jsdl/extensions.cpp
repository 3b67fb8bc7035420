#include "jsdl/namespaces.h"
#include "jsdl/sections.h"
#include "model/member_numbers.h"
#include "model/path_patterns.h"

namespace gridgate::jsdl {
namespace {

constexpr int64_t kLongestScript = kMiB;

// An extension may stand in two places and two namespaces, where the reader's check for repeats does not reach.
xml::Read intoOnce(std::string& target) {
    return [&target](const xml::Element& element) {
        const std::string value = xml::token(element);
        if (!target.empty() && target != value) element.reject("is given two different values; keep one");
        target = value;
    };
}

xml::Read intoOnce(bool& target) {
    return [&target](const xml::Element& element) {
        if (target && !xml::boolean(element)) element.reject("is given two different values; keep one");
        target = xml::boolean(element);
    };
}

void addLabel(const xml::Element& element, Labels& labels) {
    const std::string name = element.attribute("name");
    const std::string& value = xml::exactText(element);
    if (!isLabelName(name)) {
        element.reject("has the name \"{}\"; a name is 1 to {} letters, digits and any of . _ - / :", excerpt(name),
                       kLongestLabelName);
    }
    if (value.size() > kLongestLabelValue)
        element.reject("has a value of over {} bytes for {}", kLongestLabelValue, name);
    if (labels.size() == kMostLabels && !labels.contains(name)) element.reject("has more than {} names", kMostLabels);
    if (labels.emplace(name, value).first->second != value)
        element.reject("{} is given two different values; keep one", name);
}

// XML cannot carry every byte that a script may have, so a script can be written with %XX for each such byte and for %.
void readScript(const xml::Element& element, Program& program) {
    const std::string encoding = element.attribute("encoding");
    if (!encoding.empty() && encoding != "percent")
        element.reject("has the encoding {}; it can only be percent", excerpt(encoding));
    program.script = encoding.empty() ? xml::exactText(element) : percentDecoded(xml::exactText(element));
    if (std::ssize(program.script) > kLongestScript)
        element.fail(ErrorKind::TooLarge, "is larger than {}; send its data as an input",
                     readable(Bytes{kLongestScript}));
}

// applyPatterns() takes it, once Application has been read.
void checkPattern(const xml::Element& element) {
    if (parseOutputPattern(xml::token(element))) return;
    element.reject("\"{}\" has an unknown code; after % use one of {}, or write %% for % itself", excerpt(element.text),
                   kPatternCodes);
}

// Sweep has checked it.
ArrayShape arrayShape(const xml::Element& element) {
    const std::optional<MemberNumbers> numbers = MemberNumbers::parse(xml::token(element));
    if (!numbers) element.reject("must be numbers and ranges, such as 0-9:2,15");
    return {numbers->first(), numbers->last(), numbers->step(), numbers->size()};
}

}  // namespace

std::vector<xml::Rule> descriptionRules(JobRequest& request) {
    const auto occasion = [&](const xml::Element& element) {
        request.notifyOn.insert(xml::enumerated<Occasion>(element));
    };
    const auto dependency = [](std::set<std::string>& ids) {
        return [&ids](const xml::Element& element) {
            if (xml::token(element).empty()) element.reject("is empty; give an activity's id");
            ids.insert(xml::token(element));
        };
    };
    const auto maxRunning = [&](const xml::Element& element) {
        request.maxRunning = xml::wholeNumber(element);
        if (request.maxRunning == 0) element.reject("is 0; it must be more, or be left out");
    };
    return {
        {.name = "Script",
         .read = [&](const xml::Element& element) { readScript(element, request.program); },
         .attributes = {"encoding"}},
        {"Dialect", xml::into(request.program.dialect, xml::enumerated<ScriptDialect>)},
        {"OutputPattern", checkPattern},
        {"ErrorPattern", checkPattern},
        {"AppendOutput", xml::into(request.program.appendsOutput, xml::boolean)},
        {"Hold", xml::into(request.isHeld, xml::boolean)},
        {.name = "After", .read = dependency(request.after), .repeats = true, .emptyMatters = true},
        {.name = "AfterAny", .read = dependency(request.afterAny), .repeats = true, .emptyMatters = true},
        {.name = "Array", .read = xml::into(request.array, arrayShape), .emptyMatters = true},
        {"MaxRunning", maxRunning},
        {.name = "NotifyOn", .read = occasion, .repeats = true},
        {.name = "Substitution",
         .read = xml::exactText,
         .repeats = true,
         .emptyMatters = true,
         .attributes = {"file", "token"}},
    };
}

void applyPatterns(const xml::Element& description, Program& program) {
    for (const xml::Element& element : description.children) {
        const bool isOutput = element.is(kExtensions, "OutputPattern");
        if ((!isOutput && !element.is(kExtensions, "ErrorPattern")) || xml::token(element).empty()) continue;
        Word& path = isOutput ? program.output : program.error;
        if (!path.text.empty()) element.reject("names the same stream as {}; keep one", isOutput ? "Output" : "Error");
        path = {.text = xml::token(element), .isPattern = true};
    }
}

std::vector<xml::Vocabulary> withExtensions(xml::Reader& reader, JobRequest& request, xml::Vocabulary others) {
    const auto properties = [&](const xml::Element& element) {
        const xml::Read add = xml::addTo(request.resources.nodeProperties);
        reader.readChildren(element, {{{element.uri}, {{.name = "NodeProperty", .read = add, .repeats = true}}}});
    };
    const auto consumable = [&](const xml::Element& element) {
        const std::string name = element.attribute("name");
        if (name.empty()) element.reject("needs a name attribute");
        if (!request.resources.consumables.emplace(name, xml::wholeNumber(element)).second) {
            element.reject("{} is asked for twice; keep one", excerpt(name));
        }
    };
    const auto consumables = [&reader, consumable](const xml::Element& element) {
        const xml::Rule rule{
            .name = "Resource", .read = consumable, .repeats = true, .emptyMatters = true, .attributes = {"name"}};
        reader.readChildren(element, {{{element.uri}, {rule}}});
    };
    const auto wallTime = [&](const xml::Element& element) { setWallTime(element, xml::duration(element), request); };
    const auto startTime = [&](const xml::Element& element) {
        const Time start = xml::dateTime(element);
        if (request.startTime.value_or(start) != start) element.reject("is given two different values; keep one");
        request.startTime = start;
    };
    const auto label = [&](const xml::Element& element) { addLabel(element, request.labels); };
    return {
        std::move(others),
        {{kExtensions, kQcgExtensions},
         {{"Queue", intoOnce(request.queue)},
          {"Reservation", intoOnce(request.reservation)},
          {"NodeProperties", properties},
          {"ConsumableResources", consumables},
          {"JobCategory", intoOnce(request.category)},
          {"NativeSpecification", intoOnce(request.nativeSpecification)}}},
        {{kExtensions}, taskRules(request.resources)},
        {{kExtensions},
         {{"WallTime", wallTime},
          {"StartTime", startTime},
          {"Qos", intoOnce(request.qos)},
          {"Rerunnable", intoOnce(request.rerunnable)},
          {"PreferOneHost", intoOnce(request.resources.prefersOneHost)},
          {.name = "Notify", .read = xml::addTo(request.notify), .repeats = true},
          {.name = "Label", .read = label, .repeats = true, .emptyMatters = true, .attributes = {"name"}}}},
    };
}

}  // namespace gridgate::jsdl
