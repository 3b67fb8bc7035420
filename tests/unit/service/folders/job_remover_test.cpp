#include "support/rig.h"

namespace gridgate::test {
namespace {

// Without the wait for the remover, which has no thread here.
void askToDelete(const Rig& rig, const std::string& id) {
    rig.service->waits.endAll();
    CHECK(!rig.service->control.remove({id}).at(0).error);
}

void removeDeleted(const Rig& rig) {
    rig.service->remover.task().runNow();
}

std::string endedJob(Rig& rig) {
    std::string id = rig.submitted();
    rig.wrapperStarts(id, "1");
    rig.wrapperEnds(id, 0);
    rig.backend.jobs[0].phase = Phase::Ended;
    rig.poll();
    CHECK(rig.job(id).isEnded());
    return id;
}

}  // namespace

TEST(aDeletedJobLosesItsFolderAndRecordButKeepsItsUsage) {
    Rig rig;
    const std::string id = endedJob(rig);
    const Path folder = rig.job(id).folder;
    askToDelete(rig, id);
    CHECK(rig.job(id).outcome == Outcome::Succeeded && exists(folder));
    removeDeleted(rig);
    CHECK(!rig.service->jobs.find(id) && !exists(folder));
    CHECK_EQUAL(rig.store->usage({}, Caller::theService()).records.size(), 1);
}

TEST(aJobInTheSchedulerIsKeptUntilItHasLeftEvenAcrossARestart) {
    Rig rig;
    const std::string id = rig.submitted();
    const Path folder = rig.job(id).folder;
    askToDelete(rig, id);
    rig.restart();
    rig.service->retention.task().runNow();
    removeDeleted(rig);
    CHECK(rig.job(id).subState == SubState::Cancelling && exists(folder));

    rig.poll();
    rig.backend.jobs.clear();
    rig.poll();
    removeDeleted(rig);
    CHECK(isAmong("Cancel 1", rig.backend.controls) && !rig.service->jobs.find(id) && !exists(folder));
    CHECK(rig.store->usage({}, Caller::theService()).records.at(0).outcome == Outcome::Cancelled);
}

TEST(aDeletionThatARestartInterruptsIsFinished) {
    Rig rig;
    const std::string id = endedJob(rig);
    askToDelete(rig, id);
    rig.restart();
    rig.service->retention.task().runNow();
    CHECK_EQUAL(rig.service->jobs.size(), 0);
}

TEST(aDeletedJobThatTheSchedulerStillListsIsShownToNobody) {
    Rig rig;
    const std::string id = endedJob(rig);
    askToDelete(rig, id);
    removeDeleted(rig);
    rig.restart();
    rig.system.advance(std::chrono::hours(2));
    for (int poll = 0; poll < 2; ++poll) rig.poll();
    CHECK(rig.backend.jobs.size() == 1 && rig.service->queries.jobs().records.empty());

    rig.backend.jobs.clear();
    rig.poll();
    CHECK(rig.store->loadTombstones().empty());
}

TEST(aSubmissionThatLandsAfterItsJobWasDeletedIsCancelled) {
    Rig rig;
    const std::string id = endedJob(rig);
    askToDelete(rig, id);
    removeDeleted(rig);
    const std::string late = rig.backend.enqueue(id).info.jobId;
    for (int poll = 0; poll < 2; ++poll) rig.poll();
    CHECK(isAmong("Cancel " + late, rig.backend.controls) && rig.service->queries.jobs().records.empty());
}

TEST(aFolderThatALateWriteMakesAgainIsRemovedAgain) {
    Rig rig;
    const Job job = rig.job(rig.accept());
    askToDelete(rig, job.id);
    removeDeleted(rig);
    rig.service->folders.makeFolderOf(job);
    CHECK(exists(Path(job.folder)) && rig.store->loadLeftovers().size() == 1);
    removeDeleted(rig);
    CHECK(!exists(Path(job.folder)) && rig.store->loadLeftovers().empty());
}

}  // namespace gridgate::test
