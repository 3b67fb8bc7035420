// Asks several sites for a list at the same time, and prints their records together. A site that fails is reported,
// and one that is slow does not keep the others' table from being printed.
#pragma once

#include "client/reply_document.h"
#include "client/service.h"
#include "client/sites.h"
#include "client/table.h"
#include "client/terminal.h"
#include "protocol/namespaces.h"
#include "system/descriptor.h"

namespace gridgate::client {

// Puts the site's name before each id.
void qualify(const ServiceAddress& address, JobInfo& job);
void qualify(const ServiceAddress& address, ReservationInfo& reservation);
inline void qualify(const ServiceAddress& /*address*/, const HostInfo& /*host*/) {}
inline void qualify(const ServiceAddress& /*address*/, const QueueInfo& /*queue*/) {}

// The records of the sites that have answered.
template <class Info>
struct Joined {
    Listing<Info> listing{Time::max()};
    Strings sites{};  // of each record
    bool isOfSeveral = false;
    bool hasAny = false;  // site that answered

    // With a column for the site, if there are several.
    Rows rows(std::initializer_list<Column> columns) const {
        Rows all = rowsOf(listing.records, columns);
        for (size_t row = 0; isOfSeveral && row < all.size(); ++row)
            all[row].insert(all[row].begin(), row == 0 ? "SITE" : sites[row - 1]);
        return all;
    }

    void add(const ServiceAddress& address, Listing<Info> own) {
        hasAny = true;
        listing.timestamp = std::min(listing.timestamp, own.timestamp);
        listing.stale = listing.stale || own.stale;
        for (Info& record : own.records) {
            qualify(address, record);
            listing.records.push_back(std::move(record));
            sites.push_back(address.name);
        }
    }
};

void noteStaleList(const ServiceAddress& address, Time timestamp);

// The JSON of a list, with the site in each record.
std::string withSites(const std::string& json, const char* member, const Strings& sites);

// `fetch` gives one site's Listing, and `print` prints a table. Gives the exit status.
template <class Info>
int printJoined(const Addresses& sites, ListFormat format,
                const std::function<Listing<Info>(const ServiceAddress&)>& fetch,
                const std::function<void(const Joined<Info>&)>& print) {
    constexpr Seconds kPatience(1);  // after which those that have answered get a table of their own
    if (format == ListFormat::Xml && sites.size() > 1)
        fail(ErrorKind::Invalid, "XML cannot say which site a record is from; use --json");
    auto answers = startAsking(impatient(sites), fetch);
    int exitStatus = 0;
    while (std::ranges::any_of(answers, [](const auto& answer) { return answer.valid(); })) {
        const auto end = std::chrono::steady_clock::now() + kPatience;
        Joined<Info> joined{.isOfSeveral = sites.size() > 1};
        for (auto& future : answers) {
            if (!future.valid() || (format == ListFormat::Table && future.wait_until(end) != std::future_status::ready))
                continue;
            auto [address, listing, error] = future.get();
            if (error) report(*error);
            if (error) exitStatus = 1;
            if (listing && listing->stale) noteStaleList(address, listing->timestamp);
            if (listing) joined.add(address, std::move(*listing));
        }
        if (!joined.hasAny) continue;
        if (format == ListFormat::Table) {
            print(joined);
        } else {
            const std::string text =
                documentOf(joined.listing, format, fmt::format("Get{}", Info::kName), protocol::kInfo);
            const bool hasNames = format == ListFormat::Json && !sites.front().name.empty();
            fmt::print("{}", hasNames ? withSites(text, Info::kName, joined.sites) : text);
        }
        if (std::fflush(stdout) != 0) failWithErrno("write", "the output");
    }
    return exitStatus;
}

}  // namespace gridgate::client
