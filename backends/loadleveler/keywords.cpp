#include "backends/loadleveler/keywords.h"

#include <array>

#include "backends/command/directives.h"
#include "model/error.h"

namespace gridgate::loadleveler {
namespace {

// No limit is documented for every version; the least that is reported is a little over this.
constexpr size_t kLongestValue = 8000;

// These would replace the wrapper, add a step, or get round the site's choice of queues and reservations.
constexpr std::array<std::string_view, 13> kKeptForService = {
    "queue", "executable", "arguments", "input",     "environment",  "env_copy",         "dependency",
    "class", "ll_res_id",  "job_name",  "recurring", "cluster_list", "restart_from_ckpt"};

}  // namespace

void Keywords::add(std::string_view keyword, const std::string& value, std::string_view element) {
    if (value.empty()) return;
    if (element.empty()) element = keyword;
    if (value != oneLine(value) || value.ends_with('\\') || contains(value, "$(")) {
        refuse(element,
               "\"{}\" cannot be given to LoadLeveler: it has a control character, \"$(\" or a final backslash",
               excerpt(value));
    }
    if (value.size() > kLongestValue)
        refuse(element, "makes LoadLeveler's {} longer than {} bytes", keyword, kLongestValue);
    lines_.emplace_back(keyword, value);
}

void Keywords::addName(std::string_view keyword, const std::string& value, std::string_view element) {
    add(keyword, checkedName(value, element), element);
}

void Keywords::addNative(const NativeOption& option) {
    const std::string element = option.element();
    std::string_view line = option.text;
    line.remove_prefix(std::min(line.find_first_not_of("#@ \t"), line.size()));
    const size_t equals = line.find('=');
    const std::string_view keyword = trim(line.substr(0, equals));
    const std::string value(equals == std::string_view::npos ? "" : trim(line.substr(equals + 1)));
    if (!madeOf(keyword, "._") || value.empty()) {
        refuse(element, "has \"{}\"; each line must be a LoadLeveler \"keyword = value\"", excerpt(line));
    }
    const auto isSame = [&](const auto& existing) { return equalIgnoringCase(existing.first, keyword); };
    if (option.isDefault() && std::ranges::any_of(lines_, isSame)) return;
    if (isAmong(lowerCase(keyword), kKeptForService) || std::ranges::any_of(lines_, isSame)) {
        refuse(element, "may not set {}, which gridgate or another part of the job decides", keyword);
    }
    add(keyword, value, element);
}

std::string Keywords::text() const {
    std::string text;
    for (const auto& [keyword, value] : lines_) text += fmt::format("# @ {} = {}\n", keyword, value);
    return text + "# @ queue\n";
}

std::string descriptiveValue(std::string_view text) {
    std::string value = excerpt(text, 200);
    for (size_t at = 0; (at = value.find("$(")) != std::string::npos;) value.insert(at + 1, " ");
    value.erase(value.find_last_not_of("\\ ") + 1);
    return std::string(trim(value));
}

}  // namespace gridgate::loadleveler
