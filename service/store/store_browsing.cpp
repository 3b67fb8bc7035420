// What the store has for the dashboard: the site's history, and browsers' tickets.
#include "service/store/decoding.h"
#include "service/store/job_columns.h"
#include "service/store/store.h"

namespace gridgate {

std::vector<HistoryPoint> Store::loadHistory() {
    return decodeAll<HistoryPoint>(read("SELECT record FROM history"), name());
}

void Store::saveHistory(const std::vector<HistoryPoint>& points, Time oldestKept) {
    write([&] {
        for (const HistoryPoint& each : points) putRecord("history", "time", formatTime(each.time), jsonTextOf(each));
        writer_->execute("DELETE FROM history WHERE time < ?", {formatTime(oldestKept)});
    });
}

void Store::saveTicket(const std::string& id, const std::string& owner, Time expires, const std::string& sealed,
                       Time now) {
    constexpr int64_t kMostOfAnOwner = 50;
    write([&] {
        writer_->execute("DELETE FROM tickets WHERE expires <= ?", {indexedTime(now)});
        writer_->execute(
            "DELETE FROM tickets WHERE owner = ?1 AND id NOT IN (SELECT id FROM tickets WHERE owner = ?1 ORDER BY "
            "expires DESC LIMIT ?2)",
            {owner, kMostOfAnOwner - 1});
        writer_->execute("INSERT INTO tickets VALUES (?, ?, ?, ?)", {id, owner, indexedTime(expires), sealed});
    });
}

std::optional<std::string> Store::findTicket(const std::string& id, Time now) {
    const Strings found = read("SELECT sealed FROM tickets WHERE id = ? AND expires > ?", {id, indexedTime(now)});
    return found.empty() ? std::nullopt : std::optional(found.front());
}

bool Store::removeTicket(const std::string& id) {
    bool wasThere = false;
    write([&] { wasThere = !writer_->run("DELETE FROM tickets WHERE id = ? RETURNING id", {id}).empty(); });
    return wasThere;
}

}  // namespace gridgate
