#include "service/staging/output_list.h"

#include <fmt/core.h>

#include <filesystem>

#include "model/url.h"

namespace gridgate {
namespace {

Strings fieldsOf(std::string_view line) {
    Strings fields(1);
    for (size_t i = 0; i < line.size(); ++i) {
        const bool isEscaped = line[i] == '\\' && i + 1 < line.size();
        if (isEscaped || (line[i] != ' ' && line[i] != '\t')) {
            fields.back() += line[isEscaped ? ++i : i];
        } else if (!fields.back().empty()) {
            fields.emplace_back();
        }
    }
    return fields;
}

ListedOutput outputIn(const Strings& fields) {
    const std::filesystem::path path = std::filesystem::path(fields[0]).relative_path().lexically_normal();
    ListedOutput output{path.has_filename() ? path : path.parent_path(), fields[1]};
    if (output.name.empty()) output.name = ".";
    for (const std::string& option : takeArcOptions(output.url)) {
        if (const std::string_view name = split(option, "=").front(); !isAdvisoryArcOption(name))
            output.flaw = fmt::format("the URL option {} is not offered", excerpt(name, 40));
    }
    if (fields.size() > 2) output.flaw = "its line has more than a name and a URL";
    if (output.url.ends_with('/') && path.has_filename()) output.url += percentEncoded(path.filename().native());
    return output;
}

}  // namespace

std::vector<ListedOutput> parseOutputList(std::string_view text) {
    std::vector<ListedOutput> outputs;
    for (const std::string_view line : split(withoutByteOrderMark(text), "\n")) {
        if (const Strings fields = fieldsOf(trim(line)); fields.size() > 1) outputs.push_back(outputIn(fields));
    }
    return outputs;
}

}  // namespace gridgate
