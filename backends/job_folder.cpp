#include "backends/job_folder.h"

namespace gridgate {
namespace {

constexpr const char* kServiceClaim = "gridgate";

constexpr std::string_view kWithdrawal = "withdrawn-";

// Without the server's name, which a scheduler spells in several ways.
std::string withdrawalOf(const std::string& nativeId) {
    return fmt::format("{}{}", kWithdrawal, nativeId.substr(0, nativeId.find_first_of("./")));
}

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

bool WrapperRecord::hasWithdrawn(const std::string& nativeId) const {
    return isAmong(withdrawalOf(nativeId), withdrawals);
}

void JobFolder::withdrawTask(const std::string& nativeId) const {
    make();
    owner_.write(paths_.control() / withdrawalOf(nativeId), "");
}

void JobFolder::barTask(int64_t task) const {
    if (!owner_.list(paths_.control()).empty()) owner_.write(paths_.control() / fmt::format("barred-{}", task), "");
}

// The bars go last, since they count for as long as the work folder is there.
void JobFolder::removeArray() const {
    owner_.remove(paths_.work());
    remove();
}

void JobFolder::make() const {
    owner_.makeFolder(paths_.work());
    owner_.makeFolder(paths_.control());
}

void JobFolder::prepare(std::string_view script, std::string_view description) const {
    make();
    if (!description.empty()) owner_.write(paths_.description(), description);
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

// Only names that the listing has are opened. To ask for a missing one would make NFS deny it for up to a minute.
WrapperRecord JobFolder::read() const {
    WrapperRecord record;
    Strings names;
    std::optional<std::string> claim;
    try {
        names = owner_.list(paths_.control());
        if (isAmong("claim", names)) claim = owner_.readLink(paths_.control() / "claim");
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::Invalid) throw;
        record.isSpoilt = true;
    }
    record.hasScript = isAmong(paths_.script().filename(), names);
    std::ranges::copy_if(names, std::back_inserter(record.withdrawals),
                         [](const std::string& name) { return name.starts_with(kWithdrawal); });
    record.claimedByService = claim == kServiceClaim;
    if (!claim || record.claimedByService) return record;

    const auto textOf = [&](std::string_view name) { return isAmong(name, names) ? recordIn(name).value_or("") : ""; };
    record.claimant = mayBeJobId(*claim) ? *claim : kUnnamedClaimant;
    record.started = parseTime(textOf("started"));
    record.startedAgain = isAmong("restarted", names);
    record.end = parseEnd(textOf("ended"));
    if (!record.end) record.lastAlive = parseTime(textOf("alive"));
    if (record.end) record.end->problem = excerpt(textOf("problem"), 400);
    return record;
}

std::optional<Path> JobFolder::fileOf(Stream stream) const {
    const std::string_view name = JobPaths::recordOf(stream);
    const std::optional<std::string> line = has(name) ? recordIn(name) : std::nullopt;
    if (!line || !line->ends_with('\n')) return std::nullopt;
    return line->substr(0, line->size() - 1);
}

void JobFolder::checkLaunchable() const {
    if (!has(paths_.script().filename().native()))
        fail(ErrorKind::NotFound, "its folder {} has gone", paths_.root.native());
    owner_.touch(paths_.log());
}

bool JobFolder::has(std::string_view name) const {
    return isAmong(name, owner_.list(paths_.control()));
}

JobFolder::Progress JobFolder::progress() const {
    const Strings names = owner_.list(paths_.control());
    return isAmong("ended", names) ? Progress::Ended : isAmong("claim", names) ? Progress::Claimed : Progress::None;
}

void JobFolder::askToYield() const {
    if (!has("yield")) owner_.write(paths_.control() / "yield", "");
}

void JobFolder::withdrawYield() const {
    for (const char* name : {"yield", "warned", "yielded"}) owner_.remove(paths_.control() / name);
}

}  // namespace gridgate
