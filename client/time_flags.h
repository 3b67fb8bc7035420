// Times and durations as they are typed on the command line. Those that take the flag's name throw Error for a bad one.
#pragma once

#include "model/time.h"

namespace gridgate::client {

// "90s" or "PT90S"
std::optional<Milliseconds> durationIn(const std::string& text);

// As a document spells it.
std::string durationFlag(std::string_view flag, const std::string& text);

// Both give nothing for empty text. A time has its zone, or is "now", or "+2h" from now.
std::optional<Seconds> secondsFlag(std::string_view flag, const std::string& text);
std::optional<Time> timeFlag(std::string_view flag, const std::string& text);

// A date in UTC, a time, or how long ago. Nothing for empty text.
std::optional<Time> dateFlag(std::string_view flag, const std::string& text);

}  // namespace gridgate::client
