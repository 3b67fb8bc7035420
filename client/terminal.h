// What the client says on standard error.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "model/error.h"

namespace gridgate::client {

// One line, made safe for a terminal.
void note(std::string_view message);

// Says this if Ctrl-C ends the program.
void noteIfInterrupted(const std::string& message);

// A line for each problem, after the program's name.
void report(const Error& error);

// Writes bytes to standard output or error as they are. It throws Error if that fails.
std::function<void(std::string_view)> writeTo(std::FILE* stream);

// In columns. Nothing unless standard output is a terminal.
std::optional<size_t> terminalWidth();

// A line that is rewritten in place, and wiped at the end. It shows nothing unless standard error is a terminal.
class ProgressLine {
public:
    ProgressLine();
    ProgressLine(const ProgressLine&) = delete;
    ~ProgressLine();

    bool isVisible() const { return visible_; }
    void show(std::string_view text) const;

private:
    bool visible_;
};

// One file's way to or from the service.
class ProgressBar {
public:
    ProgressBar(std::string name, int64_t size) : name_(std::move(name)), size_(size) { show(0); }

    void show(int64_t done);

private:
    std::string name_;
    int64_t size_;
    ProgressLine line_;
    std::chrono::steady_clock::time_point shown_;
};

}  // namespace gridgate::client
