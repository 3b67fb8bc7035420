// The #PBS lines of a job script.
#pragma once

#include "backends/translator.h"

namespace gridgate::pbs {

class Options {
public:
    // An empty value adds nothing. Values must have been checked.
    void add(char flag, std::string_view value);
    void addResource(std::string_view name, std::string_view value);

    // For a resource in the select statement: a default for it is dropped, and any other native option refused.
    void claimResource(std::string_view name) { resources_.push_back(lowerCase(name)); }

    // Throws an Error unless it has only options that leave the job as gridgate described it.
    void addNative(const NativeOption& option);

    const std::string& text() const { return text_; }

private:
    void checkNative(const std::string& element, char flag, const std::string& value) const;
    std::string unsetPartOf(char flag, const std::string& value) const;

    std::string flags_;
    Strings resources_;
    Strings native_;  // what the native options have set
    std::string text_;
};

}  // namespace gridgate::pbs
