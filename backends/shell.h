// Quoting for POSIX sh.
#pragma once

#include "model/text.h"

namespace gridgate::shell {

// A script that uses quote() must begin with this.
constexpr std::string_view kPreamble = "gg_nl='\n'\n";

// One word that stands for exactly this text. No line of it starts with the text's own characters, so a scheduler
// that scans the script finds no directive there, and no line is long.
std::string quote(std::string_view text);

// A command for people to read or paste, with quotes only where they are needed.
std::string commandLine(const Strings& arguments);

}  // namespace gridgate::shell
