#include "backends/local/spool.h"

#include "model/error.h"
#include "model/json.h"

namespace gridgate::local {

Spool::Spool(UserAccess& owner, Path folder) : owner_(owner), folder_(std::move(folder)) {
    owner_.makeFolder(folder_ / "jobs");
    owner_.makeFolder(folder_ / "reservations");
    lastId_ = lastIdSaved_ = parseNumber(owner_.read(folder_ / "last-id").value_or("")).value_or(0);
}

template <class Stored>
std::map<decltype(Stored::id), Stored> Spool::load(const Path& folder) {
    std::map<decltype(Stored::id), Stored> all;
    for (const std::string& name : owner_.list(folder)) {
        if (!name.ends_with(".json")) continue;
        try {
            const auto stored = fromJson<Stored>(Json::parse(owner_.read(folder / name).value()));
            all[stored.id] = stored;
        } catch (const std::exception& error) {
            fail(ErrorKind::Unavailable, "{} is damaged ({}); move it away", (folder / name).native(), error.what());
        }
    }
    return all;
}

LocalJobs Spool::loadJobs() {
    LocalJobs jobs = load<LocalJob>(folder_ / "jobs");
    if (!jobs.empty()) lastId_ = std::max(lastId_, jobs.rbegin()->first);
    return jobs;
}

LocalReservations Spool::loadReservations() {
    return load<LocalReservation>(folder_ / "reservations");
}

void Spool::save(const LocalJob& job) {
    owner_.write(folder_ / fmt::format("jobs/{}.json", job.id), toJson(job).dump());
}

void Spool::save(const LocalReservation& reservation) {
    owner_.write(folder_ / fmt::format("reservations/{}.json", reservation.id), toJson(reservation).dump());
}

void Spool::remove(const LocalJob& job) {
    if (job.id > lastIdSaved_) {
        owner_.write(folder_ / "last-id", std::to_string(lastId_));
        lastIdSaved_ = lastId_;
    }
    owner_.remove(folder_ / fmt::format("jobs/{}.json", job.id));
}

void Spool::remove(const LocalReservation& reservation) {
    owner_.remove(folder_ / fmt::format("reservations/{}.json", reservation.id));
}

}  // namespace gridgate::local
