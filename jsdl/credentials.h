// The secrets that a job's document can hold.
#pragma once

#include "xml/element.h"

namespace gridgate::jsdl {

// Removes Credential and WS-Security elements at any depth, and the passwords in URI elements.
xml::Element withoutCredentials(xml::Element element);

}  // namespace gridgate::jsdl
