// The store's outbox: notices that are gathering, and messages that are not yet delivered.
#include "service/store/decoding.h"
#include "service/store/store.h"
#include "system/log.h"
#include "system/random.h"

namespace gridgate {

namespace {

// A damaged one is dropped, or it would hold up the others for ever.
std::vector<Notice> soundNoticesIn(const Strings& records, const std::string& file) {
    std::vector<Notice> notices;
    for (const std::string& record : records) {
        try {
            notices.push_back(decode<Notice>(record, file));
        } catch (const Error& error) {
            log::error("a notice is dropped: {}", error.what());
        }
    }
    return notices;
}

}  // namespace

// A gathering is the notices of one kind and cause for one address, and has each job once. All of an address's
// gatherings about changes of state are one batch, so that they are closed together.
void Store::insertNotice(Notice notice, Time now) {
    NewsItem& item = notice.item;
    item.time = now;
    const std::string gathering = join({nameOf(notice.kind), notice.cause, notice.address}, " ");
    const std::string subject = item.activityId.empty() ? item.jobId + item.hostName : item.activityId;
    writer_->execute("DELETE FROM notices WHERE gathering = ? AND subject = ?", {gathering, subject});
    writer_->execute("INSERT INTO notices VALUES (?, ?, ?, ?, ?)",
                     {gathering, subject, notice.kind == NoticeKind::StateChanged ? notice.address : gathering,
                      formatTime(now), toJson(notice).dump()});
}

// Endings go last, so that nothing is told of a job after its end. They are read and removed in one transaction,
// since a notice may be replaced at any moment.
void Store::closeDueBatches(Time quietSince, Time begunBy, Time now) {
    constexpr int64_t kMostInAMessage = 2000;
    const Strings gatherings = read(
        "SELECT gathering FROM notices WHERE batch IN "
        "(SELECT batch FROM notices GROUP BY gathering, batch HAVING max(time) <= ? OR min(time) <= ?) "
        "GROUP BY gathering "
        "ORDER BY max(CASE WHEN record LIKE '%\"Outcome\":\"%' THEN 1 ELSE 0 END), max(rowid)",
        {formatTime(quietSince), formatTime(begunBy)});
    for (const std::string& gathering : gatherings) {
        for (bool isFull = true; isFull;) {
            write([&] {
                const Strings records =
                    writer_->run("SELECT record FROM notices WHERE gathering = ? ORDER BY rowid LIMIT ?",
                                 {gathering, kMostInAMessage});
                writer_->execute(
                    "DELETE FROM notices WHERE rowid IN (SELECT rowid FROM notices WHERE "
                    "gathering = ? ORDER BY rowid LIMIT ?)",
                    {gathering, kMostInAMessage});
                isFull = std::ssize(records) == kMostInAMessage;
                const std::vector<Notice> notices = soundNoticesIn(records, name());
                if (notices.empty()) return;
                OutgoingMessage message{randomHex(16), notices[0].address, notices[0].kind, notices[0].cause, now};
                for (const Notice& notice : notices) message.items.push_back(notice.item);
                writer_->execute("INSERT INTO messages VALUES (?, ?, ?, '', ?)",
                                 {message.id, message.address, formatTime(now), toJson(message).dump()});
            });
        }
    }
}

std::vector<OutgoingMessage> Store::dueMessages(Time now) {
    return decodeAll<OutgoingMessage>(
        read("SELECT record FROM messages WHERE rowid IN (SELECT min(rowid) FROM messages WHERE "
             "due <= ? GROUP BY address) ORDER BY rowid",
             {formatTime(now)}),
        name());
}

void Store::postponeMessage(const OutgoingMessage& message, Time due, Time othersDue) {
    const std::string record = toJson(message).dump();
    write([&] {
        writer_->execute("UPDATE messages SET due = ?1 WHERE address = ?2 AND due < ?1",
                         {formatTime(othersDue), message.address});
        writer_->execute("UPDATE messages SET due = ?, failure = ?, record = ? WHERE id = ?",
                         {formatTime(due), message.failure, record, message.id});
    });
}

void Store::removeMessage(const std::string& id) {
    write([&] { writer_->execute("DELETE FROM messages WHERE id = ?", {id}); });
}

int64_t Store::undeliveredMessages() {
    return parseNumber(read("SELECT count(*) FROM messages").at(0)).value_or(0);
}

std::string Store::lastDeliveryFailure() {
    return join(read("SELECT failure FROM messages WHERE failure != '' ORDER BY rowid DESC LIMIT 1"), "");
}

}  // namespace gridgate
