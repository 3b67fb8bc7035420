// How messages name an activity and give its state.
#pragma once

#include "model/info.h"
#include "xml/writer.h"

namespace gridgate::protocol {

// Writes an endpoint reference called `name`.
void writeReference(xml::Writer& out, std::string_view name, std::string_view address);

std::string activityAddress(std::string_view serviceUrl, std::string_view id);

// An activity's address ends in its id, and that alone identifies it: clients damage reference parameters.
std::string activityId(std::string_view address);

void writeActivityStatus(xml::Writer& out, const JobInfo& job);

}  // namespace gridgate::protocol
