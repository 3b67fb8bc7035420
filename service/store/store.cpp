#include "service/store/store.h"

#include "model/error.h"
#include "model/json.h"
#include "service/store/schema.h"

namespace gridgate {
namespace {

template <class T>
std::vector<T> decodeAll(const Strings& records, const std::string& file) {
    std::vector<T> decoded;
    decoded.reserve(records.size());
    for (const std::string& record : records) {
        try {
            decoded.push_back(fromJson<T>(Json::parse(record)));
        } catch (const std::exception& error) {
            fail(ErrorKind::Unavailable, "{} has a damaged record ({}): {}", file, error.what(), excerpt(record));
        }
    }
    return decoded;
}

}  // namespace

Store::Store(const Path& file, const std::string& backend) : writer_(file), reader_(file) {
    migrate(writer_);
    const std::string previous = value("backend");
    if (previous == backend) return;
    if (!read("SELECT id FROM jobs WHERE record ->> 'SubState' != 'Ended' LIMIT 1").empty()) {
        fail(ErrorKind::Invalid, "{} has unfinished jobs of the {} backend; let them end, or use another state_dir",
             file.native(), previous);
    }
    setValue("backend", backend);
}

// Whoever finds no flush under way commits all the work that has gathered since the last one began.
void Store::write(const std::function<void()>& work) {
    std::unique_lock lock(groupMutex_);
    const std::shared_ptr<Group> group = nextGroup_;
    group->work.push_back(&work);
    groupFinished_.wait(lock, [&] { return group->finished || !flushing_; });
    if (!group->finished) {
        nextGroup_ = std::make_shared<Group>();
        flushing_ = true;
        lock.unlock();
        try {
            writer_.transaction([&] {
                for (const auto* each : group->work) (*each)();
            });
        } catch (const std::exception& error) {
            group->failure = error.what();
        }
        lock.lock();
        failing_ = !group->failure.empty();
        flushing_ = false;
        group->finished = true;
        groupFinished_.notify_all();
    }
    if (!group->failure.empty()) fail(ErrorKind::Unavailable, "{}", group->failure);
}

Strings Store::read(const char* sql, Database::Parameters parameters) {
    const std::lock_guard lock(readerMutex_);
    return reader_.run(sql, parameters);
}

std::vector<Job> Store::loadJobs() {
    return decodeAll<Job>(read("SELECT record FROM jobs"), reader_.path());
}

std::string Store::jobDocument(const std::string& id) {
    Strings documents = read("SELECT xml FROM documents WHERE job = ?", {id});
    if (documents.empty()) fail(ErrorKind::UnknownActivity, "activity {} has been removed", id);
    return std::move(documents.front());
}

void Store::saveJobs(const std::vector<JobWrite>& writes, Time now) {
    Strings records;
    for (const JobWrite& each : writes) records.push_back(toJson(*each.job).dump());
    const std::string time = formatTime(now);
    write([&] {
        for (size_t i = 0; i < writes.size(); ++i) {
            const auto& [job, event, document] = writes[i];
            if (document != nullptr) {
                writer_.run("INSERT INTO jobs VALUES (?, ?)", {job->id, records[i]});
                writer_.run("INSERT INTO documents VALUES (?, ?)", {job->id, *document});
            } else {
                writer_.run("UPDATE jobs SET record = ? WHERE id = ?", {records[i], job->id});
            }
            if (!event.empty()) writer_.run("INSERT INTO events VALUES (?, ?, ?)", {job->id, time, event});
        }
    });
}

void Store::removeJobs(const Strings& ids) {
    write([&] {
        for (const std::string& id : ids) writer_.run("DELETE FROM jobs WHERE id = ?", {id});
    });
}

std::vector<Reservation> Store::loadReservations() {
    return decodeAll<Reservation>(read("SELECT record FROM reservations"), reader_.path());
}

void Store::saveReservation(const Reservation& reservation) {
    const std::string record = toJson(reservation).dump();
    write([&] { writer_.run("INSERT OR REPLACE INTO reservations VALUES (?, ?)", {reservation.tag, record}); });
}

void Store::removeReservation(const std::string& tag) {
    write([&] { writer_.run("DELETE FROM reservations WHERE tag = ?", {tag}); });
}

std::string Store::value(std::string_view name) {
    const Strings values = read("SELECT value FROM service WHERE name = ?", {name});
    return values.empty() ? "" : values.front();
}

void Store::setValue(std::string_view name, std::string_view value) {
    write([&] { writer_.run("INSERT OR REPLACE INTO service VALUES (?, ?)", {name, value}); });
}

bool Store::isWorking() {
    try {
        if (failing_) setValue("probe", "");
        return true;
    } catch (const Error&) {
        return false;
    }
}

}  // namespace gridgate
