#include "service/store/postgres_address.h"

#include <libpq-fe.h>

#include <memory>

#include "model/error.h"
#include "model/text.h"

namespace gridgate {
namespace {

// The URL may override each. A replica would grant the lock to a second leader, so it is never connected to.
constexpr std::pair<const char*, const char*> kDefaults[] = {
    {"application_name", "gridgated"}, {"target_session_attrs", "read-write"}, {"connect_timeout", "4"},
    {"keepalives_idle", "5"},          {"keepalives_interval", "2"},           {"tcp_user_timeout", "15000"}};

// libpq's own message would quote the URL.
[[noreturn]] void failAsMalformed() {
    fail(ErrorKind::Invalid,
         "database must be a URL such as postgresql://USER@HOST:PORT/NAME, with only the parameters that libpq knows; "
         "put a password in database_password_file");
}

}  // namespace

PostgresAddress::PostgresAddress(const std::string& url, const std::string& password) {
    const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> parsed(PQconninfoParse(url.c_str(), nullptr),
                                                                                PQconninfoFree);
    if (!parsed || !(url.starts_with("postgresql://") || url.starts_with("postgres://"))) failAsMalformed();
    for (const PQconninfoOption* each = parsed.get(); each->keyword != nullptr; ++each) {
        if (each->val != nullptr) options_[each->keyword] = each->val;
    }
    const auto given = [&](const char* keyword) { return options_.contains(keyword) ? options_.at(keyword) : ""; };
    const std::string port = given("port");
    name_ = fmt::format("{}{}{}/{}", given("host"), port.empty() ? "" : ":", port, given("dbname"));
    // A password with a bare @ or / spills into these parts, which messages show.
    if (contains(name_, "@") || port.find_first_not_of("0123456789,") != std::string::npos) failAsMalformed();

    options_.insert(std::begin(kDefaults), std::end(kDefaults));
    options_["client_encoding"] = "UTF8";
    if (!password.empty()) options_["password"] = password;
}

}  // namespace gridgate
