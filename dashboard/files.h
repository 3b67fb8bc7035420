// The dashboard's pages, styles and scripts, as compiled into the service.
#pragma once

#include <map>
#include <string_view>

namespace gridgate::dashboard {

// By name.
const std::map<std::string_view, std::string_view>& files();

}  // namespace gridgate::dashboard
