// The lines of a submit description. condor_submit expands $(macros) in every value, and HTCondor $$(attributes) when
// it matches the job, so no value from a request may hold a "$".
#pragma once

#include "backends/translator.h"

namespace gridgate::htcondor {

class SubmitCommands {
public:
    // The caller vouches for the value. An empty one adds nothing.
    void add(std::string_view command, const std::string& value);

    // A `command = value` or `+Attribute = expression`. Throws Error if the service decides it, or it is set already.
    void addNative(const NativeOption& option);

    bool has(std::string_view command) const;

    std::string text() const;

private:
    std::vector<std::pair<std::string, std::string>> lines_;
};

// Native `requirements` go here, so that no bracket in them can undo ours.
constexpr std::string_view kNativeRequirements = "MY.GridgateRequirements";

// Free text, changed where it must be to make a value.
std::string descriptiveValue(std::string_view text);

}  // namespace gridgate::htcondor
