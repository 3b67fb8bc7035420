// The WSDL and schemas in this folder, as compiled into the programs.
#pragma once

#include <map>
#include <string_view>

namespace gridgate::wsdl {

// By name.
const std::map<std::string_view, std::string_view>& files();

}  // namespace gridgate::wsdl
