#include "model/error.h"

#include "model/url.h"

namespace gridgate {
namespace {

std::string describeAll(const std::vector<Problem>& problems) {
    std::string text;
    for (const Problem& problem : problems) text += (text.empty() ? "" : "\n") + describe(problem);
    return withoutPasswords(text);
}

}  // namespace

std::string describe(const Problem& problem, std::string_view file) {
    if (problem.pointer.find('/', 1) != std::string::npos)
        return fmt::format("{}: {}", oneLine(problem.pointer), describe({problem.message, "", problem.line}, file));
    if (problem.line <= 0) return file.empty() ? problem.message : fmt::format("{}: {}", file, problem.message);
    if (file.empty()) return fmt::format("line {}: {}", problem.line, problem.message);
    return fmt::format("{}:{}: {}", file, problem.line, problem.message);
}

Error::Error(ErrorKind kind, std::vector<Problem> problems)
    : std::runtime_error(describeAll(problems)), kind_(kind), problems_(std::move(problems)) {
    for (Problem& problem : problems_) problem.message = withoutPasswords(std::move(problem.message));
}

}  // namespace gridgate
