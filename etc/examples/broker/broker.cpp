// A small broker: it sends a job to the service that has the most idle CPUs, waits for it, and prints its output.
//
//     GRIDGATE_TOKEN=... broker JOB.jsdl URL...
//
// Without a token it uses the proxy in X509_USER_PROXY. It exits with 0 if the job succeeded.
#include <gridgate/bes/client.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>

namespace bes = gridgate::bes;
using namespace std::chrono_literals;

namespace {

bes::Credentials credentials() {
    bes::Credentials found;
    if (const char* token = std::getenv("GRIDGATE_TOKEN")) {
        found.token = token;
    } else if (const char* proxy = std::getenv("X509_USER_PROXY")) {
        found.certificateFile = proxy;
    }
    return found;
}

int64_t idleCpus(bes::Client& service) {
    bes::Filter up;
    up.State = {"up"};
    int64_t idle = 0;
    for (const auto& host : service.getHostInfo(up).HostInfo)
        idle += host->CpuCount.value_or(0) - host->UsedCpuCount.value_or(0);
    return idle;
}

// A service that fails is passed over. Nothing if none takes jobs.
std::optional<bes::Client> leastBusy(const std::vector<std::string>& urls) {
    bes::TimeLimits limits;
    limits.connect = 5s;
    limits.reply = 30s;
    std::optional<bes::Client> best;
    int64_t mostIdle = 0;
    for (const std::string& url : urls) {
        try {
            bes::Client service({url, credentials()}, limits);
            if (!service.getFactoryAttributes().IsAcceptingNewActivities) continue;
            const int64_t idle = idleCpus(service);
            if (best && idle <= mostIdle) continue;
            best = std::move(service);
            mostIdle = idle;
        } catch (const bes::Error& error) {
            std::cerr << "passing over " << url << ": " << error.what() << "\n";
        }
    }
    return best;
}

bes::ActivityStatus awaitEnd(bes::Client& service, const std::string& id) {
    while (true) {
        const bes::ActivityResult result = service.waitForActivities({id}, 60s).front();
        if (result.fault) throw bes::Fault(*result.fault);
        if (result.status->SubState == bes::SubState::Ended) return *result.status;
    }
}

int run(bes::Client& service, const std::string& jsdl) {
    const std::string id = service.createActivity(jsdl);
    std::cerr << id << " was accepted by " << service.connection().url() << "\n";

    const bes::ActivityStatus status = awaitEnd(service, id);
    service.connection().get("/v1/jobs/" + id + "/stdout", "", [](int httpStatus, std::string_view bytes) {
        (httpStatus == 200 ? std::cout : std::cerr) << bytes;
    });
    if (status.Outcome == bes::Outcome::Succeeded) return 0;
    std::cerr << bes::nameOf(status.Outcome.value()) << ": " << status.Reason.value_or("") << "\n";
    return 1;
}

}  // namespace

int main(int argc, char** argv) {
    std::ifstream file(argc > 2 ? argv[1] : "");
    if (!file) {
        std::cerr << "usage: broker JOB.jsdl URL...\n";
        return 2;
    }
    try {
        std::optional<bes::Client> service = leastBusy({argv + 2, argv + argc});
        if (service) return run(*service, {std::istreambuf_iterator<char>(file), {}});
        std::cerr << "no service takes jobs\n";
    } catch (const bes::Fault& fault) {
        for (const bes::Problem& problem : fault.problems()) {
            if (problem.line > 0) std::cerr << argv[1] << ":" << problem.line << ": ";
            std::cerr << problem.message << "\n";
        }
    } catch (const std::exception& error) {
        std::cerr << error.what() << "\n";
    }
    return 1;
}
