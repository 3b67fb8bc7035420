#include "service/notify/addresses.h"

#include "model/error.h"
#include "model/url.h"
#include "transfer/allow_list.h"

namespace gridgate::notify {
namespace {

constexpr size_t kMostAddresses = 8;
constexpr size_t kLongestAddress = 2000;

// Narrower than the standard, so that it can stand in a header and in an SMTP command as it is.
bool isMailbox(std::string_view text) {
    const std::vector<std::string_view> parts = split(text, "@");
    return text.size() <= 254 && parts.size() == 2 && madeOf(parts[0], "._+-='") && madeOf(parts[1], ".-");
}

void checkWebhook(const std::string& address) {
    const std::string scheme = schemeOf(address);
    if (scheme != "https" && scheme != "http")
        fail(ErrorKind::Invalid, "it must start with mailto:, https:// or http://");
    const transfer::ParsedUrl url = transfer::parseUrl(address);
    if (!url.user.empty() || !url.password.empty())
        fail(ErrorKind::Invalid, "it has a user or a password; webhooks are signed instead");
}

void checkAddress(const std::string& address, const NotifySettings& settings) {
    if (address.size() > kLongestAddress) fail(ErrorKind::Invalid, "it is longer than {} bytes", kLongestAddress);
    if (schemeOf(address) != "mailto") return checkWebhook(address);
    if (!isMailbox(mailboxIn(address)))
        fail(ErrorKind::Invalid, "it must be one plain address, such as mailto:name@example.org");
    if (settings.smtp.empty()) fail(ErrorKind::Unsupported, "the site sends no e-mail (notify.smtp)");
}

void checkEach(std::string_view setting, const Strings& values, const std::function<void(const std::string&)>& check) {
    for (const std::string& value : values) {
        try {
            check(value);
        } catch (const Error& error) {
            fail(ErrorKind::Invalid, "notify.{} has \"{}\", but {}", setting, showable(value), error.what());
        }
    }
}

}  // namespace

std::string mailboxIn(const std::string& address) {
    return schemeOf(address) == "mailto" ? address.substr(address.find(':') + 1) : "";
}

std::string showableAddress(const std::string& address) {
    if (std::string mailbox = mailboxIn(address); !mailbox.empty()) return mailbox;
    const transfer::ParsedUrl url = transfer::parseUrl(address);
    return fmt::format("{}://{}:{}", url.scheme, url.host, url.port);
}

bool isCovered(const std::string& address, const Strings& urls) {
    try {
        transfer::checkAllowed(transfer::parseUrl(address), {.allow = urls});
        return true;
    } catch (const Error&) {
        return false;
    }
}

void checkSettings(const NotifySettings& settings) {
    const auto require = [](bool holds, std::string_view rule) {
        if (!holds) fail(ErrorKind::Invalid, "{}", rule);
    };
    const bool mails = !settings.smtp.empty();
    require(!mails || settings.smtp.starts_with("smtp://") || settings.smtp.starts_with("smtps://"),
            "notify.smtp must start with smtp:// or smtps://");
    require(!mails || isMailbox(settings.from),
            "notify.smtp needs notify.from, a plain address such as gridgate@example.org");
    require(mails || (settings.ownerDomain.empty() && settings.smtpUser.empty()),
            "notify.owner_domain and notify.smtp_user need notify.smtp");
    require(settings.ownerDomain.empty() || isMailbox("name@" + settings.ownerDomain),
            "notify.owner_domain must be a domain, such as example.org");
    require(settings.smtpUser.empty() == settings.smtpPasswordFile.empty(),
            "notify.smtp_user and notify.smtp_password_file go together");
    if (mails) checkEach("smtp", {settings.smtp}, transfer::parseUrl);
    checkEach("admins", settings.admins, [&](const std::string& address) { checkAddress(address, settings); });
    checkEach("allow", settings.allow.get(), [&](const std::string& url) {
        checkWebhook(url);
        require(!contains(url, "*"), "it takes no *, and covers all below it");
    });
    for (const auto& [url, form] : settings.templates) checkEach("templates", {url}, checkWebhook);
}

void checkUsersAddresses(const Strings& addresses, const NotifySettings& settings) {
    if (addresses.size() > kMostAddresses)
        failElement(ErrorKind::Invalid, "Notify", "names {} addresses; the most is {}", addresses.size(),
                    kMostAddresses);
    for (const std::string& address : addresses) {
        try {
            checkAddress(address, settings);
            if (mailboxIn(address).empty() && !isCovered(address, settings.allow.get()))
                fail(ErrorKind::Unsupported, "the site does not allow it (notify.allow)");
        } catch (const Error& error) {
            failElement(error.kind(), "Notify", "is {}, but {}", showable(address), error.what());
        }
    }
}

// The owner of a job from outside has not asked gridgate for anything.
Strings alarmAddressesFor(const Job& job, const NotifySettings& settings) {
    std::set<std::string> addresses(settings.admins.begin(), settings.admins.end());
    addresses.insert(job.notify.begin(), job.notify.end());
    const std::string owner = fmt::format("{}@{}", job.account, settings.ownerDomain);
    if (!job.id.empty() && job.notify.empty() && isMailbox(owner)) addresses.insert("mailto:" + owner);
    return {addresses.begin(), addresses.end()};
}

}  // namespace gridgate::notify
