// The commands of `gridgate admin`.
#include <fcntl.h>
#include <unistd.h>

#include "client/commands.h"
#include "client/service.h"
#include "client/table.h"
#include "client/terminal.h"
#include "system/descriptor.h"

namespace gridgate::client {
namespace {

template <class Reply>
Reply order(const ServiceAddress& address, const std::string& action, const Json& body = Json::object()) {
    return fromJson<Reply>(Service(address).send(bes::JsonMethod::Post, "/v1/admin/" + action, body));
}

// An identity is typed back into other commands, so its cell is never cut short.
template <Record Item>
Rows withWholeNames(const std::vector<Item>& items, std::initializer_list<Column> columns, size_t column,
                    std::string Item::*name) {
    Rows rows = rowsOf(items, columns);
    for (size_t i = 0; i < items.size(); ++i) rows[i + 1][column] = oneLine(items[i].*name);
    return rows;
}

}  // namespace

int drain(const ServiceAddress& address, const DrainScope& scope, bool isAccepting) {
    const Strings parts = order<Draining>(address, isAccepting ? "resume" : "drain", toJson(scope)).parts();
    fmt::print("{}\n", parts.empty() ? "nothing is drained" : oneLine("drained: " + join(parts, ", ")));
    return 0;
}

int ban(const ServiceAddress& address, const BanOrder& terms) {
    const Ban made = order<Ban>(address, "ban", toJson(terms));
    fmt::print("banned {}; {}\n", oneLine(made.name),
               made.cancelledJobs ? "cancelled " + counted(*made.cancelledJobs, "job") : "the jobs run on");
    return 0;
}

int unban(const ServiceAddress& address, const std::string& name) {
    order<BanList>(address, "unban", toJson(NamedOrder{name}));
    fmt::print("lifted the ban of {}\n", oneLine(name));
    return 0;
}

int listBans(const ServiceAddress& address, ListFormat format) {
    const Json reply = Service(address).read("/v1/admin/bans");
    const Rows rows =
        withWholeNames(fromJson<BanList>(reply).bans,
                       {{"NAME", "Name"}, {"SINCE", "Since"}, {"BY", "By"}, {"REASON", "Reason"}}, 0, &Ban::name);
    fmt::print("{}", format == ListFormat::Json ? reply.dump(2) + "\n" : alignedTable(rows));
    return 0;
}

int listLeases(const ServiceAddress& address, ListFormat format) {
    const Json reply = Service(address).read("/v1/admin/leases");
    const auto [leases, pools] = fromJson<LeaseList>(reply);
    const Rows rows = withWholeNames(
        leases,
        {{"ACCOUNT", "Account"}, {"IDENTITY", "Identity"}, {"LAST USED", "LastUsed"}, {"UNFINISHED", "UnfinishedJobs"}},
        1, &Lease::identity);
    fmt::print("{}", format == ListFormat::Json ? reply.dump(2) + "\n" : alignedTable(rows));
    for (const PoolUse& pool : format == ListFormat::Json ? std::vector<PoolUse>() : pools)
        note(fmt::format("the pool {} has {} of {} free", pool.name, pool.free, counted(pool.accounts, "account")));
    return 0;
}

int freeLease(const ServiceAddress& address, const std::string& name) {
    const Lease freed = order<Lease>(address, "free", toJson(NamedOrder{name}));
    fmt::print("freed {}, which {} had; deleted {}\n", oneLine(freed.account), oneLine(freed.identity),
               counted(freed.deletedJobs.value_or(0), "ended job"));
    return 0;
}

// An earlier backup of that name is replaced only by a whole one.
int backUp(const ServiceAddress& address, const std::string& file) {
    struct stat status {};
    if (::stat(file.c_str(), &status) == 0 && !S_ISREG(status.st_mode))
        fail(ErrorKind::Invalid, "{} is not a regular file; name the file to write", file);
    std::string draftName = file + ".XXXXXX";
    const Descriptor draft(::mkostemp(draftName.data(), O_CLOEXEC));
    if (!draft) failWithErrno("write", file);
    try {
        Service(address).download("/v1/admin/backup", [&](std::string_view bytes) { draft.write(bytes, file); });
        draft.flush(file);
        if (::rename(draftName.c_str(), file.c_str()) != 0) failWithErrno("write", file);
    } catch (const Error&) {
        ::unlink(draftName.c_str());
        throw;
    }
    fmt::print("wrote {} to {}\n", readable(Bytes{draft.status().st_size}), oneLine(file));
    return 0;
}

int reload(const ServiceAddress& address) {
    const auto [applied, needsRestart] = order<ReloadReport>(address, "reload");
    fmt::print("reloaded the certificates and maps{}\n",
               applied.empty() ? "" : oneLine(", and " + join(applied, ", ")));
    if (!needsRestart.empty()) fmt::print("these changes need a restart: {}\n", oneLine(join(needsRestart, ", ")));
    return 0;
}

}  // namespace gridgate::client
