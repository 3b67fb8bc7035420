// The service's log. A message is always one line, whatever text it quotes. Any thread may write.
#pragma once

#include <fmt/core.h>

#include "config/settings.h"

namespace gridgate::log {

// Until this is called, nothing is logged. Throws Error if the file cannot be written.
void open(const LogSettings& settings);

void write(LogLevel level, std::string_view message);

template <class... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
    write(LogLevel::debug, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
    write(LogLevel::info, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
    write(LogLevel::warning, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
    write(LogLevel::error, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace gridgate::log
