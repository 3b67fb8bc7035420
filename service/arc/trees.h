// ARC's replies are one tree in two spellings. The JSON is the XML without its root: a child is a member, repeated
// children are an array, and every leaf is a string, since HTCondor and DIRAC fail on a number.
//
// A reply is built as such JSON. In it, the member kAttributes has an element's attributes, and kText its text if it
// has both. Only the XML shows those.
#pragma once

#include "model/json.h"
#include "xml/element.h"

namespace gridgate::arc {

constexpr const char* kAttributes = "_attributes";
constexpr const char* kText = "_text";

std::string xmlTextOf(std::string_view root, const Json& tree);
std::string jsonTextOf(const Json& tree);

// A child whose name is among `lists` becomes an array even if it is alone.
Json treeOf(const xml::Element& element, const Strings& lists);

}  // namespace gridgate::arc
