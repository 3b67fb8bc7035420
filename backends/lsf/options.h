// The #BSUB lines of a job script.
#pragma once

#include "backends/translator.h"

namespace gridgate::lsf {

// Each of these may need more than one host.
constexpr std::string_view kPlacementOptions = "-n span -nnodes";

class Options {
public:
    // The value must have been checked. An empty one adds nothing.
    void add(std::string_view name, std::string_view value);
    void addFlag(std::string_view name);

    // Throws an Error unless it is one option that a job may choose, and that has not been set.
    void addNative(const NativeOption& option);

    const std::string& text() const { return text_; }

private:
    Strings names_;
    std::string text_;
};

// The lines that Options has put into a script, as arguments for bsub.
Strings argumentsIn(std::string_view script);

}  // namespace gridgate::lsf
