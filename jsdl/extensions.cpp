#include "jsdl/namespaces.h"
#include "jsdl/sections.h"

namespace gridgate::jsdl {
namespace {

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

}  // namespace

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
        {{kExtensions},
         {{"WallTime", wallTime},
          {"Rerunnable", intoOnce(request.rerunnable)},
          {"PreferOneHost", intoOnce(request.resources.prefersOneHost)},
          {.name = "Notify", .read = xml::addTo(request.notify), .repeats = true},
          {.name = "Label", .read = label, .repeats = true, .emptyMatters = true, .attributes = {"name"}}}},
    };
}

}  // namespace gridgate::jsdl
