// What the client says on standard error.
#pragma once

#include <string>

#include "model/error.h"

namespace gridgate::client {

// One line, made safe for a terminal.
void note(std::string_view message);

// Says this if Ctrl-C ends the program.
void noteIfInterrupted(const std::string& message);

// A line for each problem, after the program's name.
void report(const Error& error);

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

}  // namespace gridgate::client
