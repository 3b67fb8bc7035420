#include "model/sweep_id.h"
#include "service/submit/array_packer.h"
#include "support/property.h"
#include "support/rig.h"
#include "system/accounts.h"

namespace gridgate::test {

// Each character of `kinds` is a member's queue.
static std::vector<Launch> packed(std::string_view kinds, int64_t largest) {
    const Capabilities capabilities;
    ArrayPacker packer(capabilities);
    for (size_t i = 0; i < kinds.size(); ++i) {
        const MemberId id{"s", static_cast<int64_t>(i) + 1};
        Launch member{id.text()};
        member.request.queue = kinds[i];
        packer.add(member);
    }
    return std::move(packer).pack(largest);
}

TEST(everyMemberIsPackedOnceWithItsLikeAndItsArraysTagLeadsToIt) {
    CHECK(forAllTexts({"a", "aaa", "b", "ab", "c"}, [](const std::string& kinds) {
        std::multiset<int64_t> numbers;
        for (const Launch& launch : packed(kinds, 5)) {
            int64_t task = 0;
            for (const Launch& member : launch.tasks.empty() ? std::vector{launch} : launch.tasks) {
                if (activityOfTask(launch.id, ++task) != member.id || member.request.queue != launch.request.queue ||
                    task > 5)
                    return false;
                numbers.insert(MemberId::parse(member.id).value().number);
            }
        }
        return numbers.size() == kinds.size() && std::set(numbers.begin(), numbers.end()).size() == kinds.size();
    }));
}

TEST(aMembersIdAndAnArraysTagAreReadBackAndNeverConfused) {
    const MemberId member{"0a1b", 12};
    const ArrayTag array{"0a1b", 3, 2, 5};
    CHECK(member.text() == "0a1b_12" && array.text() == "0a1b_3_2_5");  // these forms are stored
    CHECK(MemberId::parse(member.text()) == member && ArrayTag::parse(array.text()) == array);
    CHECK(!MemberId::parse(array.text()) && !ArrayTag::parse(member.text()) && !MemberId::parse("0a1b"));
    CHECK(array.memberOfTask(5) == MemberId{"0a1b", 11} && !array.memberOfTask(6) && !array.memberOfTask(0));
}

TEST(aKindThatComesInRunsIsPackedByItsPeriod) {
    CHECK_EQUAL(packed("aabbaabbaabbaabbaabb", 1000).size(), 4);
    CHECK_EQUAL(activityOfTask("s_1_4_5", 6), "");
}

static std::string acceptSweep(const Rig& rig, int members) {
    const std::string loop = fmt::format("<s:LoopInteger start='1' end='{}'/>", members);
    const xml::Element document =
        xml::parse(sweepDocument(application("<p:Argument>N</p:Argument>"), "//p:Argument", loop));
    return rig.service->intake.accept({"ann", ownAccount().name}, document, "")->id;
}

TEST(aSweepThatCannotBeStoredWholeLeavesNoMember) {
    Rig rig;
    rig.settings.limits.maxUnfinished = 5;
    const Saboteur saboteur(rig.system.folder / "state.db");
    saboteur.refuse("INSERT ON jobs", "NEW.sequence = 5");
    CHECK_FAILS(acceptSweep(rig, 5), Unavailable, "disk is full");
    CHECK(rig.service->jobs.size() == 0 && saboteur.database->run("SELECT id FROM jobs").empty());
    saboteur.allow("INSERT ON jobs");
    CHECK_EQUAL(rig.job(acceptSweep(rig, 5)).size, 5);
}

TEST(aSweepThatFailsAfterItsFirstCommitsIsNeverSeenAndGoesAtTheNextStart) {
    Rig rig;
    const Saboteur saboteur(rig.system.folder / "state.db");
    saboteur.refuse("INSERT ON jobs", "NEW.sequence = 2002");
    saboteur.refuse("DELETE ON jobs");
    CHECK_FAILS(acceptSweep(rig, 2001), Unavailable, "full");
    const Strings written = saboteur.database->run("SELECT id FROM jobs");
    CHECK(!written.empty() && !rig.service->jobs.find(written[0]) && rig.service->queries.jobs().records.empty());
    saboteur.allow("DELETE ON jobs");
    rig.restart();
    CHECK(saboteur.database->run("SELECT id FROM jobs UNION SELECT job FROM documents").empty());
}

TEST(aSweepCatchesUpWithItsMembersAfterACrashBetweenTheTwoWrites) {
    Rig rig;
    const std::string id = acceptSweep(rig, 2);
    const Saboteur saboteur(rig.system.folder / "state.db");
    saboteur.refuse("UPDATE ON jobs", fmt::format("NEW.id = '{}'", id));
    rig.service->control.cancel({id}, "");
    CHECK(rig.job(MemberId{id, 2}.text()).isEnded() && !rig.job(id).isEnded());
    saboteur.allow("UPDATE ON jobs");
    rig.restart();
    rig.service->housekeeping.runNow();
    CHECK_EQUAL(rig.job(id).outcome, Outcome::Cancelled);
}

TEST(aSweepTakesNoMoreThanItsShareOfTheRoomInTheScheduler) {
    Rig rig;
    rig.settings.limits.maxSubmitted = 10;
    acceptSweep(rig, 50);
    const std::string other = rig.accept("bob");
    rig.dispatch();
    CHECK(rig.backend.jobs.size() == 9 && rig.job(other).subState == SubState::Queued);
}

}  // namespace gridgate::test
