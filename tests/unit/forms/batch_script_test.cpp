#include "forms/batch_script.h"

#include "forms/dialects.h"
#include "jsdl/job_definition.h"
#include "jsdl/sweep.h"
#include "support/check.h"
#include "support/property.h"
#include "system/descriptor.h"
#include "xml/parser.h"
#include "xml/validator.h"
#include "xml/writer.h"

namespace gridgate::test::scripts {
namespace {

using Ids = std::set<std::string>;

std::unique_ptr<forms::JobDraft> draftOf(const std::string& script, const Strings& ignored = {}) {
    const auto variable = [](const std::string& name) {
        return name == "MINE" ? std::optional<std::string>("own") : std::nullopt;
    };
    auto draft = forms::readBatchScript(script, "job.sh", std::nullopt, {.ignored = ignored, .variable = variable});
    draft->beginFlags();
    draft->finish();
    return draft;
}

// As the service reads it: from the text that is sent.
JobRequest requestIn(const std::string& script) {
    const auto draft = draftOf(script);
    if (!draft->problems().empty()) throw Error(ErrorKind::Invalid, draft->problems());
    const std::string text = xml::serialise(draft->document());
    CHECK_EQUAL(xml::schemaProblems(text).size(), 0);
    const jsdl::Sweep sweep(xml::parse(text), {});
    return jsdl::read(sweep.member(sweep.numbers().first()));
}

JobRequest asked(const std::string& header) {
    return requestIn("#!/bin/sh\n" + header + "\ntrue\n");
}

// "CPUS/HOSTS/CPUS OF A TASK", with - for what the scheduler is to decide.
std::string shapeOf(const std::string& header) {
    const JobRequest job = asked(header);
    const std::optional<int64_t> hosts = job.resources.hostCount();
    return fmt::format("{}/{}/{}", job.resources.totalCpus(), hosts ? std::to_string(*hosts) : "-", job.cpusEach());
}

int64_t secondsOf(const std::string& header) {
    return asked(header).wallTime.value().count();
}

// In all, or as a negative number for each host.
int64_t bytesOf(const std::string& header) {
    const Resources resources = asked(header).resources;
    return resources.memory ? resources.memory->least().count : -resources.memoryPerHost.value().least().count;
}

std::vector<int> linesOf(const std::vector<Problem>& problems) {
    std::vector<int> lines(problems.size());
    std::ranges::transform(problems, lines.begin(), &Problem::line);
    return lines;
}

}  // namespace

TEST(directivesThatBearOnEachOtherAreReadTogether) {
    const std::pair<const char*, const char*> shapes[] = {
        {"#SBATCH -n 8 --ntasks-per-node=4 --gres=gpu:2 --cpus-per-gpu=4", "16/2/2"},
        {"#SBATCH -N 2-4 -n 8 --ntasks-per-node=2", "8/4/1"},
        {"#PBS -l select=2:ncpus=4:mpiprocs=8", "16/2/1"},
        {"#PBS -l select=1:ncpus=8:mpiprocs=3", "6/1/2"},
        {"#PBS -l nodes=1:ppn=4 -l ncpus=4", "4/1/1"},
        {"#PBS -l select=2:ncpus=4:mpiprocs=4 -l place=pack", "8/1/1"}};
    for (const auto& [header, shape] : shapes) CHECK_EQUAL(shapeOf(header), shape);
    CHECK_EQUAL(bytesOf("#BSUB -M 8000 -R rusage[mem=100/job]"), -8000 * kMiB);
    CHECK_EQUAL(bytesOf("#BSUB -M 8000 -R rusage[mem=100/task]"), -8000 * kMiB);
    CHECK_EQUAL(draftOf("#BSUB -R 'select[mem>8000] rusage[mem=100]'\ntrue")->notes().size(), 1);
}

TEST(whatWouldBeDroppedIsRefused) {
    for (const std::string header : {"#SBATCH --gres=gpu:a100:1,gpu:v100:2", "#SBATCH mem=3G", "#SBATCH \u2013-time=5",
                                     "#BSUB -R select[ngpus>0]", "#BSUB -gpu mode=other", "#PBS -l nice=5"})
        CHECK_EQUAL(draftOf(header + "\ntrue\n")->problems().size(), 1);
}

TEST(eachDialectHasItsOwnTimes) {
    const std::pair<const char*, int64_t> times[] = {{"#SBATCH -t 90", 5400},
                                                     {"#SBATCH -t 10:30", 630},
                                                     {"#SBATCH --time 1:2:3", 3723},
                                                     {"#SBATCH -t2-3", 183600},
                                                     {"#SBATCH -t 2-3:4", 183840},
                                                     {"#SBATCH --time=2-00:00:05", 172805},
                                                     {"#PBS -l walltime=90", 90},
                                                     {"#PBS -lwalltime=10:30", 630},
                                                     {"#PBS -l walltime=1:00:00:00", 86400},
                                                     {"#BSUB -W 90", 5400},
                                                     {"#BSUB -W10:30", 37800},
                                                     {"#BSUB -W 5\n#BSUB -W 9", 300},
                                                     {"#$ -l h_rt=90", 90},
                                                     {"#$ -l h_rt=1::", 3600},
                                                     {"#$ -l s_rt=50,h_rt=60", 60},
                                                     {"# @ wall_clock_limit = 10:30,5", 630}};
    for (const auto& [header, seconds] : times) CHECK_EQUAL(secondsOf(header), seconds);
    CHECK_FAILS(secondsOf("#$ -l h_rt=10:30"), Invalid, "hours, minutes and seconds");
}

TEST(eachDialectHasItsOwnSizes) {
    const std::pair<const char*, int64_t> sizes[] = {
        {"#SBATCH --mem=500", -500 * kMiB},
        {"#SBATCH --mem 2GB", -2 * kGiB},
        {"#SBATCH -n 3 -c 2 --mem-per-cpu=1g", 6 * kGiB},
        {"#SBATCH --mem-per-gpu=1G --gpus-per-task=2 -n 2", 4 * kGiB},
        {"#PBS -l mem=4096", 4096},
        {"#PBS -l select=2:ncpus=2:mpiprocs=2:mem=2gb", -2 * kGiB},
        {"#PBS -l select=4:mem=1gb", 4 * kGiB},
        {"#PBS -l nodes=2:ppn=2,pmem=1gb", 4 * kGiB},
        {"#PBS -l pmem=1gb,mem=3gb,vmem=9gb", 3 * kGiB},
        {"#BSUB -M 2000", -2000 * kMiB},
        {"#BSUB -M 4194304", -4 * kGiB},
        {"#BSUB -M 1GB -R rusage[mem=2GB]", -2 * kGiB},
        {"#BSUB -M 3GB -R rusage[mem=2GB]", -3 * kGiB},
        {"#BSUB -R \"rusage[mem=1G/task]\" -n 4", 4 * kGiB},
        {"#$ -l h_vmem=2g", 2'000'000'000},
        {"#$ -l mem_free=1G,h_vmem=2G -pe smp 4", 8 * kGiB},
        {"# @ resources = ConsumableMemory(2 gb) ConsumableCpus(2)\n# @ total_tasks = 3", 6 * kGiB},
        {"# @ node_resources = ConsumableMemory(100)", -100 * kMiB}};
    for (const auto& [header, bytes] : sizes) CHECK_EQUAL(bytesOf(header), bytes);
}

TEST(eachDialectCountsCpusInItsOwnWay) {
    const std::pair<const char*, const char*> shapes[] = {
        {"#SBATCH -n 4", "4/-/1"},
        {"#SBATCH -c 4", "4/1/4"},
        {"#SBATCH -N 2-4 -c 3", "6/2/3"},
        {"#SBATCH --ntasks-per-n=4 --nodes 2 --cpus-per-task=2", "16/2/2"},
        {"#SBATCH -n 10 --tasks-per-node=4", "10/3/1"},
        {"#SBATCH -N 4 -n 2", "2/2/1"},
        {"#SBATCH --cpus-per-gpu=3 -G 2", "6/1/6"},
        {"#PBS -l select=1:ncpus=4", "4/1/4"},
        {"#PBS -l select=3:ncpus=2", "6/-/2"},
        {"#PBS -l place=scatter -l select=3:ncpus=2", "6/3/2"},
        {"#PBS -l select=2:ncpus=8:mpiprocs=4", "16/2/2"},
        {"#PBS -l nodes=2:ppn=4", "8/2/1"},
        {"#BSUB -n 4,8", "4/-/1"},
        {"#BSUB -n 8 -R \"span[ptile=4] affinity[core(2)]\"", "16/2/2"},
        {"#BSUB -n 4 -R span[hosts=1]", "4/1/1"},
        {"#$ -pe smp 4", "4/1/4"},
        {"#$ -pe openmpi 4-16", "4/-/1"},
        {"# @ node = 2\n# @ tasks_per_node = 3\n# @ task_affinity = core(2)", "12/2/2"}};
    for (const auto& [header, shape] : shapes)
        CHECK_EQUAL(fmt::format("{}: {}", header, shapeOf(header)), fmt::format("{}: {}", header, shape));
}

TEST(theSameJobMeansTheSameInEveryDialect) {
    for (const char* header :
         {"#SBATCH -J fit -p short -A p1 -N 1 --gres=gpu:a100:2 -C ssd --exclusive --requeue --export=A=1,MINE\n"
          "#SBATCH --mail-user ann@example.org --mail-type=begin,END -o '%x %j.out'",
          "#PBS -N fit -q short -A p1 -l select=1:ngpus=2:gpu_type=a100:ssd=true,place=excl -r y -v A=1,MINE\n"
          "  #PBS -M ann@example.org -m be -j oe \\\n -o \"host:$PBS_JOBNAME $PBS_JOBID.out\"",
          "#BSUB -J fit -q short -P p1 -gpu num=2:gmodel=a100 -R ssd -x -r -env \"A=1, MINE\"\ntrue\n"
          "#BSUB -u ann@example.org -B -N -oo \"fit %J.out\" # the log",
          "#$ -N fit -q short -P p1 -l gpu=2,gpu_type=a100,ssd,excl=true -r y -v A=1,MINE -cwd\n#$HOME/old\n"
          "#$ -M ann@example.org -m be -j y -o \"$JOB_NAME $JOB_ID.out\"#the log",
          "#@job_name=fit\n# @ class = short\n# @ account_no = p1\n# @ node_resources = gpu(2)\n# @ restart = yes\n"
          "# @ requirements = (Feature == \"ssd\")\n# @ node_usage = not_shared\n# @ environment = A=1; \\\n# @ $MINE\n"
          "# @ notify_user = ann@example.org\n# @ notification = always\n# @ output = $(job_name) $(jobid).out\n"
          "# @ error = $(output)\n# @ queue"}) {
        const JobRequest job = asked(header);
        const Program& program = job.program;
        CHECK_EQUAL(Strings({job.name, job.queue, job.project}), {"fit", "short", "p1"});
        CHECK(job.resources.gpus == 2 && job.resources.nodeProperties == Ids{"ssd"} && job.resources.exclusive == true);
        CHECK(job.resources.gpuModel == (program.dialect == ScriptDialect::loadleveler ? "" : "a100") &&
              job.rerunnable);
        CHECK(program.environment == std::map<std::string, Word>{{"A", {"1"}}, {"MINE", {"own"}}});
        CHECK(job.notify == Ids{"mailto:ann@example.org"} && job.notifyOn == std::set{Occasion::Start, Occasion::End});
        CHECK(program.output == program.error && program.output.isPattern && program.output.text.ends_with(" %j.out"));
    }
}

TEST(arraysKeepTheirIndicesAndTheirCap) {
    for (const char* header : {"#SBATCH --array=0-9:3%2", "#PBS -J 0-9:3%2", "#PBS -t 0,3,6,9 -W max_run_subjobs=2",
                               "#BSUB -J a[0-10:3]%2", "#$ -tc 2 -t 0-9:3"}) {
        const JobRequest job = asked(header);
        CHECK(job.array.value().first == 0 && job.array->last == 9 && job.array->count == 4 && job.maxRunning == 2);
    }
}

TEST(dependenciesAreOnSuccessOrOnAnyEnd) {
    for (const char* header : {"#SBATCH -d afterok:1:2,afterany:3", "#PBS -W depend=afterok:1:2,afterany:3",
                               "#BSUB -w \"done(1) && 2&&ended(3)\""}) {
        const JobRequest job = asked(header);
        CHECK(job.after == Ids{"1", "2"} && job.afterAny == Ids{"3"});
    }
    CHECK(asked("#$ -hold_jid 3,prepare").afterAny == Ids{"3", "name:prepare"});
    CHECK(asked("#SBATCH -d singleton -J one").afterAny == Ids{"name:one"});
}

TEST(everyDirectiveAtFaultIsNamedWithItsLineAndCanBeIgnored) {
    const std::string script =
        "#!/bin/sh\n#SBATCH --signal=B:USR1@60 -n 2\n#SBATCH --mem=lots\n#SBATCH -J 'open\n"
        "#SBATCH --frobnicate 3 -t 5\n#SBATCH -d afternotok:1\ntrue\n";
    const auto draft = draftOf(script);
    CHECK_EQUAL(linesOf(draft->problems()), {2, 3, 4, 5, 6});
    CHECK_CONTAINS(draft->problems().front().message, "--ignore-directive signal");
    const auto lenient = draftOf(script, {"signal", "--mem", "frobnicate", "d", "absent"});
    CHECK_EQUAL(linesOf(lenient->problems()), {4});
    CHECK(lenient->number("Tasks") == 2 && lenient->has("WallTime") && !lenient->has("IndividualPhysicalMemory"));
    CHECK_CONTAINS(lenient->notes().at(0).message, "no directive absent");

    const auto items = draftOf("#PBS -l odd=x,walltime=5\n", {"odd"});
    CHECK(items->problems().empty() && items->has("WallTime"));
    CHECK_EQUAL(linesOf(draftOf("# @ queue\n# @ class = b\n# @ queue\n")->problems()), {3});
}

TEST(aDirectiveThatItsOwnSchedulerWouldNotReadIsNoted) {
    const auto draft =
        draftOf("#!/bin/sh\n#SBATCH -n 2\n #SBATCH -n 3\n##SBATCH -n 4\n# SBATCH -n 5\nls\n#SBATCH -n 6\n");
    CHECK(draft->number("Tasks") == 2);
    CHECK_EQUAL(linesOf(draft->notes()), {3, 7});
}

TEST(theDialectIsToldFromTheScript) {
    const auto dialectOf = [](const std::string& script) { return requestIn(script).program.dialect; };
    CHECK(dialectOf("#!/bin/sh\n# @author Ann\n#$OLD/run\n#SBATCH -n 2\ncat <<E\n#$ -N other\nE\n") ==
          ScriptDialect::slurm);
    CHECK(dialectOf("#!/bin/sh\nset -e\n#$ -N late\n") == ScriptDialect::gridengine);
    CHECK(dialectOf("#!/bin/sh\necho $PBS_ARRAY_INDEX\n") == ScriptDialect::pbs && !dialectOf("#!/bin/sh\ntrue\n"));
    CHECK_FAILS(draftOf("#SBATCH -n 2\n#PBS -l ncpus=2\n"), Invalid, "--dialect slurm or --dialect pbs");
}

TEST(aScriptAsWindowsSavesItIsTheSameJob) {
    const std::string clean = "#!/bin/sh\n#SBATCH -J fit\necho a\n";
    const std::string windows = "#!/bin/sh\r\n#SBATCH -J fit\r\necho a\r\n";
    std::string wide = "\xFF\xFE";
    for (const char c : windows) wide += {c, '\0'};
    for (const std::string& saved :
         {windows, "\xEF\xBB\xBF" + windows, wide, "\n" + clean, std::string("#!/bin/sh\r#SBATCH -J fit\recho a\r")})
        CHECK(forms::isScript(saved) && requestIn(saved) == requestIn(clean));
    CHECK(!forms::isScript("<?xml version='1.0'?>") && !forms::isScript(""));
}

TEST(aScriptsBodyKeepsEveryByte) {
    Strings pieces = awkwardPieces();
    std::erase_if(pieces, [](const std::string& piece) { return contains(piece, "\r") || contains(piece, "#"); });
    pieces.insert(pieces.end(), {"\xE9", "\x1B[0m", "%41", "%"});
    CHECK(forAllTexts(pieces, [](const std::string& body) {
        const std::string script = "#!/bin/sh\ntrue\n" + body;
        return requestIn(script).program.script == script;
    }));
}

TEST(aQuotedValueIsOneWord) {
    CHECK(forAllTexts({" ", "\t", "#", "a", "\"", "\\", "-x", "=", "'"}, [](const std::string& value) {
        std::string escaped;
        for (const char c : value) escaped += {'\\', c};
        return forms::wordsOfDirective(fmt::format("-J \"{}\" # and a comment", escaped)) == Strings{"-J", value};
    }));
}

// Whatever a line has, it is obeyed or refused with its line, and what is obeyed is JSDL.
TEST(anyDirectiveIsObeyedOrRefused) {
    const Strings values = {" ", " ", "=",  ",", ":",   "1",  "0",       "-",           "%",  "[", "]",
                            "(", ")", "\"", "a", "gpu", "2G", "select=", "rusage[mem=", "&&", "/"};
    for (const auto& [mark, options] :
         {std::pair("#SBATCH", &forms::slurmOptions()), std::pair("#PBS", &forms::pbsOptions()),
          std::pair("#BSUB", &forms::lsfOptions()), std::pair("#$", &forms::gridEngineOptions())}) {
        Strings pieces = values;
        for (const forms::Option& option : *options) pieces.push_back(fmt::format(" {} ", words(option.names).front()));
        CHECK(forAllTexts(pieces, [start = std::string(mark)](const std::string& line) {
            const auto draft = draftOf(fmt::format("{} -N 1 {}", start, line));
            xml::parse(xml::serialise(draft->document()));
            return std::ranges::all_of(draft->problems(), [](const Problem& problem) { return problem.line == 1; });
        }));
    }
}

TEST(theManualHasEveryOptionThatIsHonoured) {
    const std::string manual = readFile(GRIDGATE_SOURCE_DIR "/docs/scripts.md");
    for (const auto* options :
         {&forms::slurmOptions(), &forms::pbsOptions(), &forms::lsfOptions(), &forms::gridEngineOptions()}) {
        for (const forms::Option& option : *options) CHECK_CONTAINS(manual, "`" + words(option.names).front());
    }
}

}  // namespace gridgate::test::scripts
