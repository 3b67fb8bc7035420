// A job's usage in the format of the Open Grid Forum's Usage Record, GFD.98.
#pragma once

#include "model/usage.h"
#include "xml/writer.h"

namespace gridgate::client {

constexpr std::string_view kUsageRecords = "http://schema.ogf.org/urf/2003/09/urf";

// That namespace must be the default, and have the prefix urf too. `machine` is the service's host.
void writeUsageRecord(xml::Writer& out, const JobUsage& usage, const std::string& machine);

}  // namespace gridgate::client
