#include "service/submit/array_packer.h"

#include "backends/site_defaults.h"

namespace gridgate {
namespace {

constexpr size_t kMostKinds = 32;
constexpr size_t kMostScriptBytes = 3 * kMiB;  // Slurm takes 4 MiB unless it is told otherwise
constexpr int kStepsTried = 16;

// About the most that it adds to a script.
size_t bytesOf(const Launch& launch) {
    const Program& program = launch.request.program;
    size_t bytes = 2 * launch.paths.root.native().size() + program.executable.text.size();
    for (const Word& argument : program.arguments) bytes += argument.text.size() + 14;
    for (const auto& [name, value] : program.environment) bytes += name.size() + value.text.size() + 14;
    return bytes;
}

// An array's script sets a dialect's variables once for all its tasks.
bool mayShareArray(const JobRequest& left, const JobRequest& right) {
    return askTheSame(left, right) && left.program.dialect == right.program.dialect &&
           (!left.program.dialect || left.name == right.name);
}

struct Progression {
    int64_t step = 1;
    int64_t count = 1;
};

// The longest that starts with the first member.
Progression longestIn(const std::map<int64_t, Launch>& members, int64_t largest) {
    const int64_t first = members.begin()->first;
    Progression best;
    auto second = std::next(members.begin());
    for (int tried = 0; tried < kStepsTried && second != members.end() && best.count < largest; ++tried, ++second) {
        Progression each{second->first - first};
        while (each.count < largest && members.contains(first + each.count * each.step)) ++each.count;
        if (each.count > best.count) best = each;
    }
    return best;
}

// With `needsIndex`, an array is made only if each task's index is its member's number.
Launch takeArray(const std::string& sweep, std::map<int64_t, Launch>& members, int64_t largest, bool needsIndex) {
    const int64_t first = members.begin()->first;
    const auto [step, count] = needsIndex && first != 1 ? Progression{} : longestIn(members, largest);
    if (count == 1 || (needsIndex && step != 1)) return std::move(members.extract(members.begin()).mapped());
    Launch array = members.begin()->second;
    array.id = ArrayTag{sweep, first, step, count}.text();
    array.paths.root.replace_filename(array.id);
    array.tasks.reserve(count);
    for (int64_t i = 0; i < count; ++i) array.tasks.push_back(std::move(members.extract(first + i * step).mapped()));
    return array;
}

}  // namespace

void ArrayPacker::add(const MemberId& id, Launch member) {
    sweep_ = id.sweep;
    bytes_ += bytesOf(member);
    // The members share one copy of their script, unless a sweep changes it.
    const std::string& script = member.request.program.script;
    if (kinds_.empty() || kinds_.back().begin()->second.request.program.script != script) bytes_ += 2 * script.size();
    const auto kind = std::ranges::find_if(
        kinds_, [&](const auto& each) { return mayShareArray(each.begin()->second.request, member.request); });
    (kind == kinds_.end() ? kinds_.emplace_back() : *kind).emplace(id.number, std::move(member));
}

bool ArrayPacker::isFull() const {
    return kinds_.size() > kMostKinds || bytes_ >= kMostScriptBytes;
}

std::vector<Launch> ArrayPacker::pack(int64_t largest) && {
    std::vector<Launch> launches;
    for (std::map<int64_t, Launch>& kind : kinds_) {
        const bool needsIndex = capabilities_.spreadTasksNeedIndex &&
                                mayBeSpread(kind.begin()->second, capabilities_.nativeNames.placement);
        while (!kind.empty()) launches.push_back(takeArray(sweep_, kind, largest, needsIndex));
    }
    return launches;
}

}  // namespace gridgate
