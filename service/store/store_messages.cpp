// The store's outbox: notices that are gathering, and messages that are not yet delivered.
#include "service/store/decoding.h"
#include "service/store/store.h"
#include "system/random.h"

namespace gridgate {

void Store::insertNotice(const Notice& notice, Time now) {
    writer_.run("INSERT INTO notices VALUES (?, ?, ?)", {join({nameOf(notice.kind), notice.cause, notice.address}, " "),
                                                         formatTime(now), toJson(notice).dump()});
}

void Store::sealRipeNotices(Time quietSince, Time begunBy, Time now) {
    constexpr int64_t kMostInAMessage = 5000;
    for (const std::string& gathering : read("SELECT gathering FROM notices GROUP BY gathering HAVING max(time) <= ? "
                                             "OR min(time) <= ? ORDER BY min(rowid)",
                                             {formatTime(quietSince), formatTime(begunBy)})) {
        const std::vector<Notice> notices = decodeAll<Notice>(
            read("SELECT record FROM notices WHERE gathering = ? ORDER BY rowid LIMIT ?", {gathering, kMostInAMessage}),
            reader_.path());
        const Notice& first = notices.at(0);
        OutgoingMessage message{randomHex(16), first.address, first.kind, first.cause, now};
        for (const Notice& notice : notices) message.items.push_back(notice.item);
        const std::string record = toJson(message).dump();
        write([&] {
            writer_.run("INSERT INTO messages VALUES (?, ?, ?, '', ?)",
                        {message.id, message.address, formatTime(now), record});
            writer_.run(
                "DELETE FROM notices WHERE rowid IN (SELECT rowid FROM notices WHERE gathering = ? ORDER BY rowid "
                "LIMIT ?)",
                {gathering, std::ssize(notices)});
        });
    }
}

std::vector<OutgoingMessage> Store::dueMessages(Time now) {
    return decodeAll<OutgoingMessage>(
        read("SELECT record FROM messages WHERE rowid IN (SELECT min(rowid) FROM messages WHERE "
             "due <= ? GROUP BY address)",
             {formatTime(now)}),
        reader_.path());
}

void Store::postponeMessage(const OutgoingMessage& message, Time due, Time othersDue) {
    const std::string record = toJson(message).dump();
    write([&] {
        writer_.run("UPDATE messages SET due = ?1 WHERE address = ?2 AND due < ?1",
                    {formatTime(othersDue), message.address});
        writer_.run("UPDATE messages SET due = ?, failure = ?, record = ? WHERE id = ?",
                    {formatTime(due), message.failure, record, message.id});
    });
}

void Store::removeMessage(const std::string& id) {
    write([&] { writer_.run("DELETE FROM messages WHERE id = ?", {id}); });
}

int64_t Store::undeliveredMessages() {
    return parseNumber(read("SELECT count(*) FROM messages").at(0)).value_or(0);
}

std::string Store::lastDeliveryFailure() {
    return join(read("SELECT failure FROM messages WHERE failure != '' ORDER BY rowid DESC LIMIT 1"), "");
}

}  // namespace gridgate
