// The WSDL and schemas in this folder, as compiled into the programs.
#pragma once

#include <string_view>

namespace gridgate::wsdl {

// Throws std::out_of_range if there is no such file.
std::string_view file(std::string_view name);

}  // namespace gridgate::wsdl
