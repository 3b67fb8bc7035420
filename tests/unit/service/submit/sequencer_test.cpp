#include <random>

#include "support/rig.h"

namespace gridgate::test::sequencing {
namespace {

std::string after(const std::string& id, std::string_view element = "After") {
    return fmt::format("<x:{0}>{1}</x:{0}>", element, id);
}

void end(const Rig& rig, const std::string& id, Outcome outcome) {
    rig.service->jobs.apply({{id, event::Ended{outcome}}});
}

void sequence(const Rig& rig) {
    rig.service->sequencer.task().runNow();
}

}  // namespace

TEST(aJobIsNotSubmittedUntilAllThatItDependsOnHaveEnded) {
    Rig rig;
    const std::string first = rig.accept("ann", "<x:Hold>true</x:Hold>");
    const std::string second = rig.accept("ann", "<x:Hold>true</x:Hold>");
    const std::string last = rig.accept("ann", after(first) + after(second, "AfterAny"));
    end(rig, first, Outcome::Succeeded);
    rig.restart();
    sequence(rig);
    rig.dispatch();
    CHECK(rig.backend.jobs.empty());
    CHECK_CONTAINS(rig.service->lister.currentInfoOf(rig.job(last)).reason, "waiting for " + second);

    end(rig, second, Outcome::Failed);
    sequence(rig);
    rig.dispatch();
    CHECK(rig.job(last).subState == SubState::Queued);
}

TEST(aFailureRunsDownAChainAndEachJobNamesTheOneBefore) {
    Rig rig;
    Strings chain = {rig.accept()};
    for (int i = 0; i < 20; ++i) chain.push_back(rig.accept("ann", after(chain.back())));
    end(rig, chain.front(), Outcome::TimedOut);
    sequence(rig);
    CHECK_EQUAL(rig.job(chain[1]).reason, fmt::format("it depends on {}, which ended as TimedOut", chain[0]));
    CHECK_EQUAL(rig.job(chain[20]).reason, fmt::format("it depends on {}, which ended as NotRun", chain[19]));
}

TEST(anotherPersonsJobCannotBeDependedOn) {
    Rig rig;
    const std::string bobs = rig.accept("bob");
    CHECK_FAILS(rig.accept("ann", after(bobs)), Invalid, "no such activity");
}

TEST(aJobThatIsDependedOnOutlastsItsRetention) {
    Rig rig;
    const std::string done = rig.accept();
    const std::string slow = rig.accept();
    const std::string last = rig.accept("ann", after(done) + after(slow));
    end(rig, done, Outcome::Succeeded);
    rig.system.advance(2 * rig.settings.retention);
    rig.service->retention.task().runNow();
    rig.restart();
    end(rig, slow, Outcome::Succeeded);
    sequence(rig);
    CHECK(rig.job(last).awaitsSubmission());
    rig.service->retention.task().runNow();
    CHECK(!rig.service->jobs.find(done));
}

TEST(anArraysCapHoldsThroughHoldsCancelsAndRestarts) {
    for (unsigned seed = 0; seed < 10; ++seed) {
        Rig rig;
        std::mt19937 chance(seed);
        const std::string array = rig.accept("ann", "<x:Array>0-22:2</x:Array><x:MaxRunning>3</x:MaxRunning>");
        const Strings members = partsOf(rig.job(array));
        const auto underWay = [&](const std::string& id) { return !rig.job(id).isBlocked && !rig.job(id).isEnded(); };
        for (int step = 0; step < 2000 && !rig.job(array).isEnded(); ++step) {
            const std::string& id = members[chance() % members.size()];
            const auto choice = chance() % 30;
            if (choice == 0) rig.restart();
            if (choice == 1) rig.service->control.cancel({id}, "");
            if (choice > 1 && choice < 6) rig.service->jobs.apply({{id, event::HeldBack{}}});
            if (choice > 5 && choice < 14) rig.service->jobs.apply({{id, event::LetGo{}}});
            if (choice > 13 && rig.job(id).awaitsSubmission()) end(rig, id, Outcome::Succeeded);
            sequence(rig);
            const auto isLeftWaiting = [&](const std::string& each) {
                return rig.job(each).isBlocked && rig.job(each).subState == SubState::Accepted;
            };
            const auto count = std::ranges::count_if(members, underWay);
            CHECK(count == 3 || (count < 3 && std::ranges::none_of(members, isLeftWaiting)));
        }
        CHECK(rig.job(array).isEnded());
    }
}

}  // namespace gridgate::test::sequencing
