// The parameters that routes take in their query, as records. The same records give the OpenAPI description its
// parameters. Private to this folder.
#pragma once

#include "model/availability.h"
#include "model/record.h"
#include "model/reservation_request.h"
#include "model/usage.h"
#include "service/http/message.h"

namespace gridgate::rest {

struct NoQuery {
    static void members(auto& /*self*/, auto&& /*visit*/) {}
};

struct ListQuery {
    InfoFilter filter;

    static void members(auto& self, auto&& visit) {
        visit("Name", self.filter.names);
        visit("Owner", self.filter.owners);
        visit("State", self.filter.states);
        visit("Queue", self.filter.queues);
    }
};

struct JobListQuery {
    InfoFilter filter;
    Paging paging;

    static void members(auto& self, auto&& visit) {
        InfoFilter::members(self.filter, visit);
        Paging::members(self.paging, visit);
    }
};

struct EventsQuery {
    InfoFilter filter;
    std::optional<std::string> changedSince;

    static void members(auto& self, auto&& visit) {
        InfoFilter::members(self.filter, visit);
        visit("ChangedSince", self.changedSince);
    }
};

struct JobQuery {
    std::optional<Seconds> wait;

    static void members(auto& self, auto&& visit) { visit("Wait", self.wait); }
};

struct SpanQuery {
    std::string span;

    static void members(auto& self, auto&& visit) { visit("Span", self.span); }
};

struct RerunQuery {
    bool onlyFailed = false;

    static void members(auto& self, auto&& visit) { visit("Failed", self.onlyFailed); }
};

struct UploadQuery {
    bool isExecutable = false;

    static void members(auto& self, auto&& visit) { visit("Executable", self.isExecutable); }
};

struct ArchiveQuery {
    std::string folder;

    static void members(auto& self, auto&& visit) { visit("Folder", self.folder); }
};

struct CancelQuery {
    bool force = false;

    static void members(auto& self, auto&& visit) { visit("Force", self.force); }
};

// The usual parts of a reservation, for those who would rather not send one.
struct AvailabilityQuery {
    ReservationRequest request;
    Span span;

    static void members(auto& self, auto&& visit) {
        visit("Slots", self.request.slots);
        visit("Duration", self.request.window.duration);
        Span::members(self.span, visit);
        visit("Queue", self.request.queue);
        visit("Hosts", self.request.hostCount);
        visit("Gpus", self.request.gpus);
        visit("GpuModel", self.request.gpuModel);
        visit("Exclusive", self.request.exclusive);
    }
};

// Each throws an Invalid Error that names the parameter. A flag without a value is true.
void readParameter(std::string_view name, const std::string& text, std::string& value);
void readParameter(std::string_view name, const std::string& text, Strings& values);
void readParameter(std::string_view name, const std::string& text, bool& value);
void readParameter(std::string_view name, const std::string& text, int64_t& value);
void readParameter(std::string_view name, const std::string& text, Seconds& value);
void readParameter(std::string_view name, const std::string& text, Time& value);

template <class T>
void readParameter(std::string_view name, const std::string& text, std::optional<T>& value) {
    readParameter(name, text, value.emplace());
}

[[noreturn]] void failOnParameter(const std::string& name, const Strings& known);

// Letter case does not matter in the names. Throws an Invalid Error for a parameter that the record does not have.
template <Record Query>
Query queryOf(const http::Request& request) {
    Query query;
    for (const auto& parameter : request.query) {
        Strings others;
        bool isKnown = false;
        Query::members(query, [&](std::string_view name, auto& value) {
            if (!equalIgnoringCase(name, parameter.first)) return others.push_back(lowerCase(name));
            const auto earlier = value;
            readParameter(name, parameter.second, value);
            if constexpr (std::is_same_v<decltype(earlier), const std::optional<Time>>) {
                if (earlier && earlier != value) failElement(ErrorKind::Invalid, name, "is given twice; keep one");
            }
            isKnown = true;
        });
        if (!isKnown) failOnParameter(parameter.first, others);
    }
    return query;
}

}  // namespace gridgate::rest
