#include "backends/job_folder.h"

namespace gridgate {
namespace {

constexpr const char* kServiceClaim = "gridgate";

// The last line of the shell's `times`, such as "1m2.5s 0m0.25s".
std::optional<Seconds> childrenCpuTime(std::string_view line) {
    Milliseconds total{};
    for (std::string word : words(line)) {
        std::ranges::replace(word, ',', '.');  // bash follows the locale
        const std::optional<Milliseconds> part = parseDuration(word);
        if (!part) return std::nullopt;
        total += *part;
    }
    return std::chrono::round<Seconds>(total);
}

// The job's owner can write anything here, and an id goes on to the scheduler's command lines.
bool mayBeJobId(std::string_view claim) {
    return claim.size() <= 255 && madeOf(claim.substr(0, 1), "") && madeOf(claim, "._-+[]");
}

std::optional<WrapperRecord::End> parseEnd(std::string_view text) {
    const std::vector<std::string_view> lines = split(trim(text), "\n");
    const auto field = [&](std::string_view key) {
        const auto line = std::ranges::find_if(lines, [&](std::string_view each) { return each.starts_with(key); });
        return line == lines.end() ? std::string_view() : line->substr(key.size());
    };
    const std::optional<int64_t> status = parseNumber(field("status="));
    if (!status) return std::nullopt;
    return WrapperRecord::End{.time = parseTime(field("time=")),
                              .status = *status,
                              .signalReceived = std::string(field("signal=")),
                              .cpuTime = childrenCpuTime(lines.back())};
}

}  // namespace

bool JobPaths::mayBeWork(std::string_view folder, std::string_view account) {
    const std::vector<std::string_view> names = split(folder, "/");
    return names.size() >= 3 && names.back() == "work" && names[names.size() - 3] == account;
}

Path JobPaths::directory(const Program& program) const {
    return program.directory.text.empty() ? work() : work() / program.directory.text;
}

Path JobPaths::file(Stream stream, const Program& program) const {
    const std::string& named = (stream == Stream::Output ? program.output : program.error).text;
    if (!named.empty()) return directory(program) / named;
    return work() / (stream == Stream::Output ? "stdout" : "stderr");
}

Seconds WrapperRecord::gapBetweenSignsOfLife() const {
    return started && lastAlive ? std::clamp((*lastAlive - *started) / 10 + Seconds(1), Seconds(0), Seconds(60))
                                : Seconds(0);
}

void JobFolder::make() const {
    owner_.makeFolder(paths_.work());
    owner_.makeFolder(paths_.control());
}

void JobFolder::prepare(std::string_view script) const {
    make();
    owner_.write(paths_.script(), script);
}

bool JobFolder::takeClaim() const {
    owner_.makeFolder(paths_.control());
    const Path claim = paths_.control() / "claim";
    return owner_.makeLink(claim, kServiceClaim) || owner_.readLink(claim) == kServiceClaim;
}

// What a job has put in a record's place is no record, and must not keep the job from ending.
std::optional<std::string> JobFolder::recordIn(std::string_view name) const {
    try {
        return owner_.read(paths_.control() / name);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::Invalid) throw;
        return std::nullopt;
    }
}

WrapperRecord JobFolder::read() const {
    WrapperRecord record;
    const std::optional<std::string> claim = owner_.readLink(paths_.control() / "claim");
    record.claimedByService = claim == kServiceClaim;
    if (!claim || record.claimedByService) return record;
    record.claimant = mayBeJobId(*claim) ? *claim : kUnnamedClaimant;
    record.started = parseTime(recordIn("started").value_or(""));
    record.startedAgain = recordIn("restarted").has_value();
    record.end = parseEnd(recordIn("ended").value_or(""));
    if (!record.end) record.lastAlive = parseTime(recordIn("alive").value_or(""));
    if (record.end) record.end->problem = excerpt(recordIn("problem").value_or(""), 400);
    return record;
}

bool JobFolder::isClaimed() const {
    return owner_.readLink(paths_.control() / "claim").has_value();
}

void JobFolder::askToYield() const {
    if (!recordIn("yield")) owner_.write(paths_.control() / "yield", "");
}

void JobFolder::withdrawYield() const {
    for (const char* name : {"yield", "warned", "yielded"}) owner_.remove(paths_.control() / name);
}

bool JobFolder::hasEnded() const {
    return recordIn("ended").has_value();
}

}  // namespace gridgate
