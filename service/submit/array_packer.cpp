#include "service/submit/array_packer.h"

#include "backends/site_defaults.h"

namespace gridgate {
namespace {

constexpr size_t kMostKinds = 32;
constexpr size_t kMostScriptBytes = 3 * kMiB;  // Slurm takes 4 MiB unless it is told otherwise
constexpr int kStepsTried = 16;
constexpr size_t kBytesOfADialect = 1024;

// About the most that it adds to the script of an array that starts with `first`. Tasks share the lines that they have
// in common with the first.
size_t bytesOf(const Launch& launch, const Launch* first) {
    const Program& program = launch.request.program;
    size_t bytes = 4 * launch.paths.root.native().size() + program.executable.text.size() + launch.request.name.size() +
                   (program.dialect ? kBytesOfADialect : 0);
    for (const Word& argument : program.arguments) bytes += argument.text.size() + 14;
    for (const auto& [name, value] : program.environment) bytes += name.size() + value.text.size() + 14;
    const auto choiceOf = [](const Program& each) {
        return std::tie(each.script, each.setUps, each.executable.text, each.modules);
    };
    if (first != nullptr && choiceOf(program) == choiceOf(first->request.program)) return bytes;
    for (const SetUp& each : program.setUps) bytes += 2 * each.script.size();
    return bytes + 2 * program.script.size();
}

// A job that cancels or changes itself does so by the id in its variables, and that may be the whole array's.
bool mayControlItself(const Launch& launch) {
    static const Strings commands = words("scancel scontrol qdel qalter qmod qhold bkill bmod brequeue bstop");
    const Program& program = launch.request.program;
    return !MemberId::isOne(launch.id) && std::ranges::any_of(commands, [&](const std::string& command) {
        const auto names = [&](const Word& word) { return contains(word.text, command); };
        return contains(program.script, command) || std::ranges::any_of(program.arguments, names);
    });
}

// An array's own folder vouches only for the share that it is on.
bool mayShareArray(const Launch& left, const Launch& right) {
    const auto folderAbove = [](const Launch& launch) {
        const std::string_view root = launch.paths.root.native();
        return root.substr(0, root.rfind('/'));
    };
    return askTheSame(left.request, right.request) && folderAbove(left) == folderAbove(right) &&
           mayControlItself(left) == mayControlItself(right);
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
    largest = std::min(largest, std::ssize(members));
    for (int tried = 0; tried < kStepsTried && second != members.end() && best.count < largest; ++tried, ++second) {
        Progression each{second->first - first};
        while (each.count < largest && members.contains(first + each.count * each.step)) ++each.count;
        if (each.count > best.count) best = each;
    }
    return best;
}

}  // namespace

void ArrayPacker::add(Launch job) {
    const auto found =
        std::ranges::find_if(kinds_, [&](const Kind& each) { return mayShareArray(each.begin()->second, job); });
    Kind& kind = found == kinds_.end() ? kinds_.emplace_back() : *found;
    bytes_ += bytesOf(job, kind.empty() ? nullptr : &kind.begin()->second);
    const std::optional<MemberId> member = MemberId::parse(job.id);
    kind.emplace_hint(kind.end(), member ? member->number : std::ssize(kind), std::move(job));
}

bool ArrayPacker::isFull() const {
    const auto hasManyAlone = [&](const Kind& kind) {
        return kind.size() > kMostKinds && goesAlone(kind.begin()->second);
    };
    return kinds_.size() > kMostKinds || bytes_ >= kMostScriptBytes || std::ranges::any_of(kinds_, hasManyAlone);
}

bool ArrayPacker::needsIndex(const Launch& job) const {
    return capabilities_.spreadTasksNeedIndex && mayBeSpread(job, capabilities_.nativeNames.placement);
}

// A single job may see no index, so it cannot be a task that needs one.
bool ArrayPacker::goesAlone(const Launch& job) const {
    return mayControlItself(job) || (job.request.rerunnable && !capabilities_.holdsTasks) ||
           (!MemberId::isOne(job.id) && needsIndex(job));
}

// Members that need their index make an array only if each task's index is its member's number.
Launch ArrayPacker::takeArray(Kind& kind, int64_t largest) const {
    const int64_t first = kind.begin()->first;
    const bool showsIndex = needsIndex(kind.begin()->second);
    const bool isAlone = goesAlone(kind.begin()->second) || (showsIndex && first != 1);
    const auto [step, count] = isAlone ? Progression{} : longestIn(kind, largest);
    if (count == 1 || (showsIndex && step != 1)) return std::move(kind.extract(kind.begin()).mapped());

    Launch array = kind.begin()->second;
    array.tasks.reserve(count);
    for (int64_t i = 0; i < count; ++i) array.tasks.push_back(std::move(kind.extract(first + i * step).mapped()));
    if (array.isMerged()) {
        const auto hasItsName = [&](const Launch& task) { return task.request.name == array.request.name; };
        if (!std::ranges::all_of(array.tasks, hasItsName)) array.request.name.clear();
        array.request.description.clear();
        return array;
    }
    array.id = ArrayTag{sweepOf(array.id), first, step, count}.text();
    array.paths.root.replace_filename(array.id);
    return array;
}

std::vector<Launch> ArrayPacker::pack(int64_t largest) && {
    std::vector<Launch> launches;
    for (Kind& kind : kinds_) {
        while (!kind.empty()) launches.push_back(takeArray(kind, largest));
    }
    return launches;
}

}  // namespace gridgate
