// The files of JSDL and ARDL that are named on the command line.
#pragma once

#include <functional>
#include <string>

namespace gridgate::client {

// "-" is standard input.
std::string readInput(const std::string& file);

// Runs `action`, and puts the file's name before each problem that it throws about the file.
void aboutFile(const std::string& file, const std::function<void()>& action);

}  // namespace gridgate::client
