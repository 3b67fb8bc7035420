#include "service/records/life_cycle.h"

#include <random>

#include "service/records/job_event.h"
#include "support/check.h"
#include "system/descriptor.h"

namespace gridgate::test {

// Each is "FROM EVENT TO", for two different states.
using Arrows = std::set<std::string>;

static JobState stateNamed(const std::string& name) {
    return parseName<JobState>(name).value();
}

static Arrows arrowsInTable() {
    Arrows arrows;
    for (const Transition& row : lifeCycle()) {
        for (const std::string& from : namesOf(JobState{})) {
            for (const std::string& to : namesOf(JobState{})) {
                if (from != to && row.from.contains(stateNamed(from)) && row.to.contains(stateNamed(to)))
                    arrows.insert(fmt::format("{} {} {}", from, row.event, to));
            }
        }
    }
    return arrows;
}

// An arrow at a box of several states stands for an arrow at each of them.
static Arrows arrowsInDiagram(std::string_view page) {
    std::map<std::string, Strings> boxes;
    std::string box;
    std::vector<Strings> lines;
    for (const std::string_view line : split(split(split(page, "stateDiagram-v2\n").at(1), "```").front(), "\n")) {
        const Strings parts = words(line);
        if (parts.size() == 3 && parts[0] == "state") box = parts[1];
        if (parts == Strings{"}"}) box.clear();
        if (parts.size() == 1 && !box.empty()) boxes[box].push_back(parts[0]);
        if (parts.size() > 3 && parts[1] == "-->") lines.push_back(parts);
    }
    const auto statesAt = [&](const std::string& name) {
        return boxes.contains(name) ? boxes.at(name) : Strings{name};
    };
    const auto bare = [](const std::string& word) { return word.substr(0, word.find_first_of(":,")); };
    Arrows arrows;
    for (const Strings& parts : lines) {
        for (const std::string& from : statesAt(parts[0])) {
            for (const std::string& to : statesAt(bare(parts[2]))) {
                for (size_t i = 3; i < parts.size() && from != to; ++i)
                    arrows.insert(fmt::format("{} {} {}", from, bare(parts[i]), to));
            }
        }
    }
    return arrows;
}

TEST(theDiagramInTheDocsHasExactlyTheTablesArrows) {
    const Arrows table = arrowsInTable();
    const Arrows diagram = arrowsInDiagram(readFile(GRIDGATE_SOURCE_DIR "/docs/architecture.md"));
    Strings differences;
    std::ranges::set_symmetric_difference(table, diagram, std::back_inserter(differences));
    CHECK_EQUAL(differences, Strings{});
    CHECK(table.contains("Accepted SubmitBegun Submitting"));
}

static Job jobIn(SubState state, const std::string& nativeId = "") {
    Job job;
    job.id = "a";
    job.subState = state;
    job.nativeId = nativeId;
    return job;
}

TEST(anEventThatDoesNotFitIsRejected) {
    const Time now = at("2031-03-04T10:00:00Z");
    CHECK(!applied(jobIn(SubState::Accepted), event::Observed{{.phase = Phase::Running}}, now));
    CHECK(!applied(jobIn(SubState::Running, "7"), event::SubmitBegun{}, now));
    CHECK(!applied(jobIn(SubState::Ended), event::Submitted{"7"}, now));
    CHECK(!applied(jobIn(SubState::Queued, "7"), event::Recounted{}, now));

    // A job that the scheduler holds must not be submitted again, and one that gridgate holds is in no queue.
    CHECK(!applied(jobIn(SubState::Held, "7"), event::LetGo{}, now));
    CHECK(!applied(jobIn(SubState::Held), event::ReleaseDone{}, now));
    CHECK(applied(jobIn(SubState::Held), event::LetGo{}, now).value().subState == SubState::Accepted);
}

static std::vector<JobEvent> oneOfEachEvent() {
    std::vector<JobEvent> events = {event::FilesArrived{},
                                    event::Unblocked{},
                                    event::StagingNoted{SubState::StagingIn, "a note"},
                                    event::InputFetched{0},
                                    event::StagedIn{},
                                    event::HeldBack{},
                                    event::LetGo{},
                                    event::SubmitBegun{},
                                    event::SubmitFailed{false},
                                    event::SubmitFailed{true},
                                    event::Deferred{"a fault"},
                                    event::Submitted{"7"},
                                    event::HoldDone{},
                                    event::ReleaseDone{},
                                    event::SuspendDone{},
                                    event::ResumeDone{},
                                    event::HoldTakenOver{},
                                    event::LaunchFailed{"a fault"},
                                    event::Stalled{"a fault"},
                                    event::CancelRequested{"on request"},
                                    event::Ended{.outcome = Outcome::Succeeded, .exitCode = 0},
                                    event::OutputTried{0, "refused"},
                                    event::StagedOut{},
                                    event::Diagnosed{},
                                    event::YieldAsked{},
                                    event::YieldAdvanced{YieldStage::Held},
                                    event::Noted{}};
    for (const Phase phase : {Phase::Queued, Phase::Held, Phase::Running, Phase::Suspended, Phase::Unknown}) {
        SchedulerJob seen{.phase = phase};
        seen.info.jobId = "7";
        events.emplace_back(event::Observed{seen});
    }
    return events;
}

TEST(eventsInAnyOrderKeepToTheTableAndReachEveryState) {
    const std::vector<JobEvent> events = oneOfEachEvent();
    const Arrows allowed = arrowsInTable();
    std::mt19937 chance(16);
    std::set<JobState> reached;
    for (int round = 0; round < 600; ++round) {
        Job job = jobIn(round % 2 == 0 ? SubState::Accepted : SubState::AwaitingFiles);
        if (round % 2 != 0) job.staging = Staging{.fetches = round % 3 != 0, .sends = round % 5 != 0};
        job.isBlocked = round % 7 < 2;
        for (int step = 0; step < 60; ++step) {
            const JobEvent& event = events.at(chance() % events.size());
            const std::optional<Job> next = applied(job, event, Time(Seconds(step)));
            reached.insert(stateOf(job));
            if (!next) continue;
            const std::string arrow =
                fmt::format("{} {} {}", nameOf(stateOf(job)), event.name(), nameOf(stateOf(*next)));
            CHECK(stateOf(job) == stateOf(*next) || allowed.contains(arrow));
            CHECK(!job.isEnded() || job == *next);
            job = *next;
        }
    }
    CHECK_EQUAL(reached.size(), namesOf(JobState{}).size());
}

}  // namespace gridgate::test
