// What pbsnodes prints.
#pragma once

#include <map>

#include "backends/pbs/attributes.h"
#include "config/settings.h"
#include "model/info.h"

namespace gridgate::pbs {

// PBS schedules vnodes, of which a host has one or more.
using HostsOfVnodes = std::map<std::string, std::string>;

// Of pbsnodes -a -v.
Parsed<Attributes> parseVnodeListing(std::string_view output);

bool isTorqueNode(const Attributes& vnode);

std::vector<HostInfo> hostsFrom(const std::vector<Attributes>& vnodes, const PbsSettings& settings);
HostsOfVnodes hostsOfVnodes(const std::vector<Attributes>& vnodes);

}  // namespace gridgate::pbs
