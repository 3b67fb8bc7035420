// What pbsnodes prints.
#pragma once

#include <map>

#include "backends/pbs/attributes.h"
#include "config/settings.h"
#include "model/info.h"

namespace gridgate::pbs {

// PBS schedules vnodes, of which a host has one or more.
using HostsOfVnodes = std::map<std::string, std::string>;

// qstat does not say where an array's subjobs run. The key is the array's id without its server, such as "7[]".
using HostsOfArrays = std::map<std::string, Strings>;

// Of pbsnodes -a -v.
Parsed<Attributes> parseVnodeListing(std::string_view output);

bool isTorqueNode(const Attributes& vnode);

std::vector<HostInfo> hostsFrom(const std::vector<Attributes>& vnodes, const PbsSettings& settings);
HostsOfVnodes hostsOfVnodes(const std::vector<Attributes>& vnodes);
HostsOfArrays hostsOfArrays(const std::vector<Attributes>& vnodes);

}  // namespace gridgate::pbs
