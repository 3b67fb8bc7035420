// The forms that Grid Engine's output shares between commands: XML, "key value" objects, amounts and tags.
#pragma once

#include <map>

#include "model/text.h"
#include "model/time.h"
#include "xml/element.h"

namespace gridgate::gridengine {

// Before the tag, in a job's account string and in a reservation's name.
constexpr std::string_view kTagPrefix = "gridgate_";

// Empty if the text is not one of our tags.
std::string tagIn(std::string_view text);

// The XML in a command's output. Its root has no name if there is none, or if it is cut short.
xml::Element documentIn(std::string_view output);

// The children of `parent`'s child of that name, whatever they are called; versions differ in that.
const std::vector<xml::Element>& itemsOf(const xml::Element& parent, std::string_view list);

// The objects that qconf or qacct print one after another. Each starts at a line whose key is `firstKey`.
using Object = std::map<std::string, std::string>;
std::vector<Object> objectsIn(std::string_view output, std::string_view firstKey);
std::string valueOf(const Object& object, const std::string& key);

// "a=1,b=2"
Object assignmentsIn(std::string_view list);

// A number with Grid Engine's multipliers: K, M, G and T count in 1024s, and their small letters in 1000s.
// Only what is left of an oversubscribed consumable can be negative.
std::optional<double> signedAmountOf(std::string_view text);
std::optional<double> amountOf(std::string_view text);

// "1:30:00", "5400" or "5400.2s". Nothing for INFINITY.
std::optional<Seconds> durationOf(std::string_view text);

// The two halves of "queue@host". A name without "@" is a queue's.
std::string queueOf(std::string_view instance);
std::string hostOf(std::string_view instance);

}  // namespace gridgate::gridengine
