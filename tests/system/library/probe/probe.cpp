// Makes one call with the client library, and prints its result or its error as JSON.
//
//     probe OPERATION ARGUMENT...
//
// A document comes from standard input. The endpoint and the time limits come from the environment.
#include <gridgate/bes/client.h>

#include <iomanip>
#include <iostream>
#include <iterator>
#include <map>
#include <utility>

// A broker that has gSOAP bindings of its own defines this table, and must still link.
Namespace namespaces[] = {{"own", "urn:own", nullptr, nullptr}, {}};

namespace {

namespace bes = gridgate::bes;
using std::chrono::seconds;

struct Json {
    void operator()(const std::string& text) const {
        std::cout << '"';
        for (const unsigned char c : text) {
            const bool isPlain = c >= ' ' && c != '"' && c != '\\';
            if (isPlain) std::cout << c;
            if (!isPlain) std::cout << "\\u" << std::hex << std::setw(4) << std::setfill('0') << +c << std::dec;
        }
        std::cout << '"';
    }

    template <class T>
    void operator()(const std::vector<T>& items) const {
        std::cout << '[';
        for (const T& item : items) {
            if (&item != items.data()) std::cout << ',';
            (*this)(item);
        }
        std::cout << ']';
    }

    template <class T>
    void operator()(const std::optional<T>& value) const {
        value ? (*this)(*value) : void(std::cout << "null");
    }

    template <class T>
    void operator()(const std::shared_ptr<T>& value) const {
        value ? (*this)(*value) : void(std::cout << "null");
    }

    template <class T>
    void operator()(const T& value) const {
        if constexpr (std::is_arithmetic_v<T>) {
            std::cout << std::boolalpha << std::setprecision(17) << value;
        } else if constexpr (std::is_enum_v<T>) {
            (*this)(std::string(bes::nameOf(value)));
        } else {
            const char* separator = "";
            std::cout << '{';
            membersOf(value, [&](const char* name, const auto& member) {
                std::cout << std::exchange(separator, ",") << '"' << name << "\":";
                (*this)(member);
            });
            std::cout << '}';
        }
    }

    template <class T, class Visit>
    static void membersOf(const T& value, const Visit& visit) {
        if constexpr (std::is_same_v<T, bes::Fault>) {
            visit("kind", static_cast<int>(value.kind()));
            visit("problems", value.problems());
        } else if constexpr (std::is_same_v<T, bes::Problem>) {
            visit("message", value.message);
            visit("element", value.element);
            visit("line", value.line);
        } else if constexpr (std::is_polymorphic_v<T>) {
            bes::forEachMember(value, visit);
        } else {
            visit("id", value.id);
            visit("fault", value.fault);
            if constexpr (std::is_same_v<T, bes::ActivityResult>) visit("status", value.status);
            if constexpr (std::is_same_v<T, bes::DocumentResult>) visit("jsdl", value.jsdl);
        }
    }
};

constexpr Json print;

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

bes::Client clientFromEnvironment() {
    bes::TimeLimits limits;
    if (!variable("REPLY").empty()) limits.reply = seconds(std::stoi(variable("REPLY")));
    if (!variable("RETRY").empty()) limits.retry = seconds(std::stoi(variable("RETRY")));
    const bes::Credentials credentials{variable("TOKEN"), variable("USER"), variable("PASSWORD"), variable("PROXY")};
    return bes::Client({variable("URL"), credentials, variable("CAS")}, limits);
}

void call(const std::string& operation, const std::vector<std::string>& words) {
    bes::Client client = clientFromEnvironment();
    const auto document = [] { return std::string(std::istreambuf_iterator<char>(std::cin), {}); };
    const std::string first = words.empty() ? "" : words.front();
    bes::JobFilter named;
    named.Name = words;
    bes::BasicFilter everything;
    everything.ActivityReferences = everything.ContainedResources = true;
    bes::UsageQuery always;
    always.Since = 0;
    const std::map<std::string, std::function<void()>> calls = {
        {"CreateActivity", [&] { print(client.createActivity(document(), first)); }},
        {"RerunActivity", [&] { print(client.rerunActivity(first, true)); }},
        {"GetActivityStatuses", [&] { print(client.getActivityStatuses(words)); }},
        {"WaitForActivities", [&] { print(client.waitForActivities({first}, seconds(std::stoi(words.at(1))))); }},
        {"GetActivityDocuments", [&] { print(client.getActivityDocuments(words)); }},
        {"Translate", [&] { print(client.translate(document())); }},
        {"TerminateActivities", [&] { print(client.terminateActivities(words)); }},
        {"HoldActivities", [&] { print(client.holdActivities(words)); }},
        {"ReleaseActivities", [&] { print(client.releaseActivities(words)); }},
        {"SuspendActivities", [&] { print(client.suspendActivities(words)); }},
        {"ResumeActivities", [&] { print(client.resumeActivities(words)); }},
        {"DeleteActivities", [&] { print(client.deleteActivities(words)); }},
        {"YieldActivities",
         [&] {
             print(client.yieldActivities({first}, bes::YieldTerms{words.at(1), seconds(0)}));
         }},
        {"CreateReservation", [&] { print(client.createReservation(document(), first)); }},
        {"GetAvailability", [&] { print(client.getAvailability(document())); }},
        {"EstimateStart", [&] { print(client.estimateStart(document(), first)); }},
        {"ChangeReservation",
         [&] {
             gridgate::bes::ReservationChange change;
             change.ReservationID = first;
             change.Duration = "PT20M";
             print(client.changeReservation(change));
         }},
        {"CancelReservation", [&] { print(client.cancelReservation(first, words.size() > 1)); }},
        {"GetHostInfo", [&] { print(client.getHostInfo(named)); }},
        {"GetJobInfo", [&] { print(client.getJobInfo(named)); }},
        {"GetQueueInfo", [&] { print(client.getQueueInfo(named)); }},
        {"GetReservationInfo", [&] { print(client.getReservationInfo(named)); }},
        {"GetUsage", [&] { print(client.getUsage(always)); }},
        {"ExplainActivity", [&] { print(client.explainActivity(first)); }},
        {"GetActivityEvents", [&] { print(client.getActivityEvents(first)); }},
        {"GetHealth", [&] { print(client.getHealth()); }},
        {"GetFactoryAttributesDocument", [&] { print(client.getFactoryAttributes(everything)); }},
        {"StopAcceptingNewActivities", [&] { client.stopAcceptingNewActivities(), print(true); }},
        {"StartAcceptingNewActivities", [&] { client.startAcceptingNewActivities(), print(true); }},
    };
    calls.at(operation)();
}

int report(const char* type, const std::exception& error) {
    std::cout << R"({"error":")" << type << R"(","what":)";
    print(std::string(error.what()));
    if (const auto* fault = dynamic_cast<const bes::Fault*>(&error)) std::cout << R"(,"fault":)", print(*fault);
    if (const auto* http = dynamic_cast<const bes::HttpError*>(&error)) {
        std::cout << R"(,"status":)" << http->status() << R"(,"body":)";
        print(http->body());
    }
    std::cout << '}';
    return 1;
}

}  // namespace

int main(int argc, char** argv) {
    try {
        call(argv[1], {argv + 2, argv + argc});
        return 0;
    } catch (const bes::Fault& error) {
        return report("Fault", error);
    } catch (const bes::ArgumentError& error) {
        return report("ArgumentError", error);
    } catch (const bes::TrustError& error) {
        return report("TrustError", error);
    } catch (const bes::ConnectionError& error) {
        return report("ConnectionError", error);
    } catch (const bes::HttpError& error) {
        return report("HttpError", error);
    } catch (const bes::ReplyError& error) {
        return report("ReplyError", error);
    } catch (const std::exception& error) {
        return report("unexpected", error);
    }
}
