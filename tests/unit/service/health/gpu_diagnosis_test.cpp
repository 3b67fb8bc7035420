#include "support/health_rig.h"

namespace gridgate::test {

static std::string needingGpus(int count, std::string_view model = "") {
    return fmt::format("<x:Gpus>{}</x:Gpus>", count) +
           (model.empty() ? "" : fmt::format("<x:GpuModel>{}</x:GpuModel>", model));
}

static std::string gpuVerdict(HealthRig& rig, const std::string& needs) {
    const Explanation why = rig.why(rig.add(Phase::Queued, needs));
    return why.diagnosis + ": " + why.evidence.at(0);
}

TEST(aJobIsToldWhichGpusThereAre) {
    HealthRig rig;
    CHECK_EQUAL(gpuVerdict(rig, needingGpus(1)), "TooManyGpus: asks for 1 GPU; the hosts have none");
    rig.backend.hostList[0].gpus = {{"a100", 2, 0}, {"v100", 1, 0}};
    rig.backend.hostList[1].gpus = {{"a100", 1, 0}};
    CHECK_EQUAL(gpuVerdict(rig, needingGpus(1, "h100")),
                "NoSuchGpuModel: asks for 1 GPU of model h100; the hosts have only 3 a100, 1 v100");
    CHECK_EQUAL(gpuVerdict(rig, needingGpus(3, "a100")),
                "TooManyGpus: asks for 3 GPUs of model a100 on one host; the hosts give a job at most 2, and in all "
                "have 3 a100, 1 v100");
    CHECK_EQUAL(gpuVerdict(rig, "<x:Tasks>5</x:Tasks>" + needingGpus(5)),
                "TooManyGpus: asks for 5 GPUs; the hosts have 3 a100, 1 v100");
}

TEST(gpusOfNoListedModelMayBeOfAny) {
    HealthRig rig;
    rig.backend.hostList[0].gpus = {{"", 2, 0}};
    CHECK(gpuVerdict(rig, needingGpus(2, "h100")).starts_with("Waiting: "));
}

TEST(aJobThatWaitsForGpusIsToldHowManyAreFree) {
    HealthRig rig;
    rig.backend.hostList[0].gpus = {{"a100", 2, 1}, {"v100", 1, 0}};
    rig.backend.hostList[1].gpus = {{"a100", 2, 2}};
    CHECK_EQUAL(gpuVerdict(rig, needingGpus(2, "a100")),
                "WaitingForGpus: needs 2 GPUs of model a100; the hosts have 1 free, of 4");
    CHECK(gpuVerdict(rig, needingGpus(2)).starts_with("Waiting: "));
    rig.backend.hostList[1].gpus = {{"a100", 2, 1}};
    CHECK_CONTAINS(gpuVerdict(rig, needingGpus(2, "a100")), "have 2 free, of 4, but it needs 2 on one host");
}

TEST(aJobWhoseOnlyGpuHostIsDownIsToldSo) {
    HealthRig rig;
    rig.backend.hostList[0].gpus = {{"a100", 2, 0}};
    rig.backend.hostList[0].state = HostState::down;
    CHECK(gpuVerdict(rig, needingGpus(1)).starts_with("HostsOffline: 1 of the 1 host"));
}

}  // namespace gridgate::test
