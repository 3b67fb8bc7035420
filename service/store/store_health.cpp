// The store's record of stuck jobs and closed hosts.
#include "service/store/decoding.h"
#include "service/store/store.h"

namespace gridgate {

Cases Store::loadCases() {
    Cases cases;
    for (const Case& each : decodeAll<Case>(read("SELECT record FROM cases"), reader_.path())) cases[each.key] = each;
    return cases;
}

void Store::saveCases(const std::vector<Case>& cases, const Strings& closed, const std::vector<Notice>& notices,
                      Time now) {
    write([&] {
        for (const Case& each : cases)
            writer_.run("INSERT OR REPLACE INTO cases VALUES (?, ?)", {each.key, toJson(each).dump()});
        for (const std::string& key : closed) writer_.run("DELETE FROM cases WHERE key = ?", {key});
        for (const Notice& notice : notices) insertNotice(notice, now);
    });
}

Closures Store::loadClosures() {
    Closures closures;
    for (const Closure& each : decodeAll<Closure>(read("SELECT record FROM closures"), reader_.path()))
        closures[each.host.name] = each;
    return closures;
}

void Store::saveClosures(const std::vector<Closure>& closures, const Strings& reopened) {
    write([&] {
        for (const Closure& each : closures)
            writer_.run("INSERT OR REPLACE INTO closures VALUES (?, ?)", {each.host.name, toJson(each).dump()});
        for (const std::string& host : reopened) writer_.run("DELETE FROM closures WHERE host = ?", {host});
    });
}

}  // namespace gridgate
