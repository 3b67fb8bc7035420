// The secrets that a job's document can hold.
#pragma once

#include "xml/element.h"

namespace gridgate::jsdl {

bool isCredential(const xml::Element& element);

// Removes Credential and WS-Security elements at any depth, and the passwords in URLs.
xml::Element withoutCredentials(xml::Element element);

// Overwrites them instead, so that the document still reads, and a sweep still finds its places. False if it has none.
bool maskCredentials(xml::Element& element);

}  // namespace gridgate::jsdl
