// How each scheduler is asked for GPUs.
#include "backends/translation.h"
#include "support/documents.h"
#include "support/scripted_scheduler.h"

namespace gridgate::test {

// A site with the default settings, and no list of hosts unless one is added.
struct GpuSite {
    explicit GpuSite(const std::string& backend) {
        settings.backend = backend;
        settings.allowNativeSpecification = true;
    }

    void addHost(const std::string& name, std::vector<GpuUse> gpus) {
        HostInfo& host = hosts.emplace_back();
        host.hostName = name;
        host.state = HostState::up;
        host.cpuCount = 8;
        host.gpus = std::move(gpus);
    }

    // The job is written as "Gpus=2 TotalCPUCount=4", followed by any XML for its Resources and its extensions.
    std::string script(std::string_view job, std::string resources = "", std::string extensions = "") const {
        for (const std::string& word : words(job)) {
            const std::vector<std::string_view> parts = split(word, "=");
            if (parts[0].ends_with("Count"))
                resources += fmt::format("<{0}><Exact>{1}</Exact></{0}>", parts[0], parts[1]);
            if (!parts[0].ends_with("Count")) extensions += fmt::format("<x:{0}>{1}</x:{0}>", parts[0], parts[1]);
        }
        const JobRequest request =
            jobOf(fmt::format("{}<Resources>{}</Resources>{}", application(), resources, extensions));
        const KnownHosts known = hosts.empty() ? nullptr : std::make_shared<const std::vector<HostInfo>>(hosts);
        return previewJob(request, {"ann", "/home/ann", {"users"}}, known, settings, *makeTranslator(settings));
    }

    std::string scriptWithNative(std::string_view job, std::string_view option) const {
        return script(job, "", fmt::format("<x:NativeSpecification>{}</x:NativeSpecification>", option));
    }

    Settings settings;
    std::vector<HostInfo> hosts;
};

TEST(everyBackendTakesACountAndAModelWithNoSettings) {
    const std::pair<const char*, Strings> expected[] = {
        {"slurm", {"#SBATCH --gpus=a100:2\n"}},
        {"gridengine", {"-pe smp 4\n", "#$ -l gpu=2\n#$ -l gpu_type=a100\n"}},
        {"htcondor", {"request_gpus = 2\nrequire_gpus = DeviceName == \"a100\" || "}},
        {"lsf", {"span[hosts=1]", "#BSUB -gpu \"num=2:gmodel=a100\"\n"}},
        {"pbs", {"select=1:ncpus=4:mpiprocs=4:ngpus=2:gpu_type=a100\n"}},
        {"loadleveler", {"node = 1\n", "(Feature == \"a100\")", "node_resources = gpu(2)\n"}},
        {"local", {"# 2 GPUs of model a100\n", "CUDA_VISIBLE_DEVICES"}},
    };
    for (const auto& [backend, parts] : expected) {
        GpuSite site(backend);
        site.settings.local.cpus = 4;
        for (const std::string& part : parts) CHECK_CONTAINS(site.script("Gpus=2 GpuModel=a100 TotalCPUCount=4"), part);
        CHECK(!contains(lowerCase(site.script("TotalCPUCount=4")), "gpu"));
        if (site.settings.backend != "local") CHECK_FAILS(site.script("Gpus=1 GpuModel=a$b"), Unsupported, "GpuModel");
    }
}

TEST(slurmIsAskedWithGresWhereverThatSaysTheSame) {
    const GpuSite site("slurm");
    CHECK_CONTAINS(site.script("Gpus=2 GpuModel=a100"), "--gres=gpu:a100:2\n");
    CHECK_CONTAINS(site.script("Gpus=4 TotalResourceCount=2"), "--gres=gpu:2\n");
    CHECK_CONTAINS(site.script("GpusPerHost=3 TotalCPUCount=8"), "--gres=gpu:3\n");
    CHECK_CONTAINS(site.script("Gpus=3 TotalResourceCount=2"), "--gpus=3\n");
    CHECK_CONTAINS(site.script("Gpus=1 TotalResourceCount=2"), "--gres=gpu:1\n");
    CHECK_CONTAINS(site.scriptWithNative("Gpus=4", "--nodes=2"), "--gpus=4\n");
}

TEST(gpusAreNotAskedForAsAConsumableBesideGpusOrAsASlurmLicence) {
    const auto consumable = [](std::string_view name) {
        return fmt::format("<x:ConsumableResources><x:Resource name='{}'>1</x:Resource></x:ConsumableResources>", name);
    };
    CHECK_FAILS(GpuSite("slurm").script("", consumable("gpu")), Unsupported, "ask for GPUs with Gpus");
    CHECK_CONTAINS(GpuSite("slurm").script("Gpus=1", consumable("gres/widget")), "--gres=gpu:1,widget:1\n");
    for (const auto& [backend, name] : {std::pair("slurm", "gres/gpu:a100"),
                                        {"pbs", "ngpus"},
                                        {"htcondor", "GPUs"},
                                        {"lsf", "ngpus_physical"},
                                        {"gridengine", "gpu"},
                                        {"loadleveler", "GPU"}})
        CHECK_FAILS(GpuSite(backend).script("Gpus=1", consumable(name)), Unsupported, "second request for GPUs");
}

TEST(aDefaultsGpusGiveWayAndItsOtherPartsStay) {
    struct Case {
        const char* backend;
        Strings defaults;
        const char* kept;
    };
    const Case cases[] = {
        {"slurm", {"--gres=gpu:v100:77,tmp:10G", "--gpus-per-node=77"}, "--gres=gpu:a100:2,tmp:10G\n"},
        {"gridengine", {"-l gpu=77,gpu_type=v100,ib=true"}, "-l ib=true\n"},
        {"htcondor", {"request_gpus = 77", "require_gpus = DeviceName == \"v100\""}, "request_gpus = 2\n"},
        {"lsf",
         {"-gpu num=77:gmodel=v100:j_exclusive=yes", "-R rusage[ngpus_physical=77]"},
         "num=2:gmodel=a100:j_exclusive=yes"},
        {"pbs", {"-l ngpus=77,gpu_type=v100,software=x"}, "-l software=x\n"},
        {"loadleveler",
         {"resources = gpu(77)", "node_resources = ConsumableMemory(1 gb) gpu(77)"},
         "node_resources = gpu(2) ConsumableMemory(1 gb)\n"},
    };
    for (const auto& [backend, defaults, kept] : cases) {
        GpuSite site(backend);
        CHECK_FAILS(site.scriptWithNative("Gpus=2 GpuModel=a100", defaults.front()), Unsupported,
                    "NativeSpecification");
        site.settings.defaults.options = defaults;
        const std::string script = site.script("Gpus=2 GpuModel=a100");
        CHECK_CONTAINS(script, kept);
        for (const char* gone : {"=77", "= 77", ":77", "(77", "v100"})
            CPPUNIT_ASSERT_MESSAGE(script, !contains(script, gone));
        CHECK_CONTAINS(site.script(""), "77");
    }
}

TEST(aTotalIsSharedAmongTheHosts) {
    const char* job = "Gpus=3 GpuModel=a100 TotalResourceCount=2";
    CHECK_CONTAINS(GpuSite("pbs").script(job),
                   "select=1:ncpus=1:ngpus=2:gpu_type=a100+1:ncpus=1:ngpus=1:gpu_type=a100\n");
    CHECK_CONTAINS(GpuSite("pbs").script("Gpus=1 GpuModel=a100 TotalResourceCount=2"), ":gpu_type=a100+1:ncpus=1\n");
    CHECK_CONTAINS(GpuSite("loadleveler").script(job), "node_resources = gpu(2)\n");
    GpuSite lsf("lsf");
    CHECK_CONTAINS(lsf.script(job), "num=2:");
    lsf.settings.lsf.memoryPer = MemoryScope::slot;
    CHECK_CONTAINS(lsf.script(job), "num=2/host:");
}

TEST(aJobWithMoreGpusThanAnyHostHasIsSpreadOrRefused) {
    const auto siteOf = [](const char* backend) {
        GpuSite site(backend);
        for (const char* name : {"n1", "n2"}) site.addHost(name, {{"a100", 2, 0}});
        return site;
    };
    CHECK_CONTAINS(siteOf("lsf").script("Gpus=2 TotalCPUCount=4"), "span[hosts=1]");
    CHECK_CONTAINS(siteOf("lsf").script("Gpus=4 TotalCPUCount=4"), "num=1/task");
    CHECK_CONTAINS(siteOf("pbs").script("Gpus=4 TotalCPUCount=4"), "select=4:ncpus=1:ngpus=1\n");
    CHECK_FAILS(siteOf("pbs").script("GpusPerHost=1 TotalCPUCount=9"), Unsupported, "needs TotalResourceCount");
    for (const char* backend : {"lsf", "loadleveler"})
        CHECK_FAILS(siteOf(backend).script("Gpus=3 TotalCPUCount=4"), Unsupported, "or use GpusPerHost");
}

TEST(gridEngineCountsGpusAsTheSitesConsumableDoes) {
    GpuSite site("gridengine");
    GridEngineSettings& settings = site.settings.gridEngine;
    settings.fixedEnvironments["2"] = "mpi2";
    const char* spread = "GpusPerHost=4 TotalResourceCount=2 TotalCPUCount=4";
    CHECK_FAILS(site.script(spread), Unsupported, "ask for one host");
    settings.gpusPer = MemoryScope::host;
    settings.gpuResource = "cuda";
    CHECK_CONTAINS(site.script(spread), "-l cuda=4\n");
    settings.gpusPer = MemoryScope::slot;
    CHECK_CONTAINS(site.script(spread), "-l cuda=2\n");
    CHECK_FAILS(site.script("Gpus=1 TotalCPUCount=4"), Unsupported, "1 GPU for 4 CPUs");
    settings.gpuModelResource.clear();
    CHECK_FAILS(site.script("Gpus=1 GpuModel=a100"), Unsupported, "gridengine.gpu_model_resource");
}

TEST(pbsPinsAJobToACandidateThatHasItsGpus) {
    GpuSite site("pbs");
    site.addHost("n1", {});
    site.addHost("n2", {{"v100", 1, 0}});
    site.addHost("n3", {{"a100", 1, 0}});
    const char* all =
        "<CandidateHosts><HostName>n1</HostName><HostName>n2</HostName><HostName>n3</HostName></CandidateHosts>";
    CHECK_CONTAINS(site.script("Gpus=1 GpuModel=a100", all), "gpu_type=a100:host=n3\n");
    site.settings.pbs.jobWideResources = {"gpu_type"};
    CHECK_CONTAINS(site.script("Gpus=1 GpuModel=a100"), "#PBS -l gpu_type=a100\n#PBS -l select=1:ncpus=1:ngpus=1\n");
}

}  // namespace gridgate::test
