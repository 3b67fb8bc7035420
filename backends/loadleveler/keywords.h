// The directives of one job step. LoadLeveler has no way to quote a value, so each is checked instead.
#pragma once

#include "backends/translator.h"

namespace gridgate::loadleveler {

// Each of these may need more than one machine.
constexpr std::string_view kPlacementKeywords = "node tasks_per_node task_geometry";

class Keywords {
public:
    // Adds nothing for an empty value. Throws an Error about `element` if LoadLeveler would not read the value back
    // as it is.
    void add(std::string_view keyword, const std::string& value, std::string_view element = {});

    // The same, for a value that must be a plain name.
    void addName(std::string_view keyword, const std::string& value, std::string_view element);

    // Adds a line such as "network.MPI = sn_all", unless its keyword is set already or is one that the service needs.
    void addNative(const NativeOption& option);

    // Ends with the queue statement.
    std::string text() const;

private:
    std::vector<std::pair<std::string, std::string>> lines_;
};

// Descriptive text, changed as little as it takes to be a safe value.
std::string descriptiveValue(std::string_view text);

}  // namespace gridgate::loadleveler
