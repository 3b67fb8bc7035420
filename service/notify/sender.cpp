#include "service/notify/sender.h"

#include "model/json.h"
#include "service/notify/addresses.h"
#include "service/notify/wording.h"
#include "system/hmac.h"
#include "system/random.h"
#include "transfer/curl_request.h"
#include "transfer/order.h"

namespace gridgate::notify {
namespace {

constexpr long kExchangeSeconds = 20;
constexpr size_t kMostOfAReply = 4096;
constexpr std::string_view kKeyPrefix = "whsec_";

// In the form that the libraries of Standard Webhooks read. Any other text is the key as it stands.
std::string keyIn(std::string_view file, const Path& name) {
    const std::string_view text = trim(withoutByteOrderMark(file));
    const std::optional<std::string> key =
        text.starts_with(kKeyPrefix) ? fromBase64(text.substr(kKeyPrefix.size())) : std::string(text);
    if (!key || key->size() < 16)
        fail(ErrorKind::Invalid, "{} must have a secret of 16 bytes or more, as it is or in base64 after {}",
             name.native(), kKeyPrefix);
    return *key;
}

std::string signingKey(const Settings& settings, System& system) {
    const NotifySettings& notify = settings.notify;
    if (!notify.secretFile.empty()) return keyIn(system.readSiteFile(notify.secretFile), notify.secretFile);
    const auto isWebhook = [](const std::string& address) { return mailboxIn(address).empty(); };
    if (notify.allow->empty() && std::ranges::none_of(notify.admins, isWebhook)) return "";
    const Path file = settings.stateDir / kSecretFile;
    if (!system.asService().read(file)) system.asService().write(file, newSecret());
    return keyIn(system.asService().read(file).value_or(""), file);
}

size_t keepStart(char* bytes, size_t /*size*/, size_t count, void* reply) {
    std::string& text = *static_cast<std::string*>(reply);
    text.append(bytes, std::min(count, kMostOfAReply - text.size()));
    return count;
}

size_t giveNext(char* buffer, size_t /*size*/, size_t room, void* rest) {
    std::string_view& text = *static_cast<std::string_view*>(rest);
    const size_t count = text.copy(buffer, room);
    text.remove_prefix(count);
    return count;
}

int stopIfSet(void* flag, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return *static_cast<const std::atomic<bool>*>(flag) ? 1 : 0;
}

}  // namespace

std::string newSecret() {
    return fmt::format("{}{}\n", kKeyPrefix, toBase64(randomHex(24)));
}

// One request. No redirect is followed, since it could lead past the allow-list.
class Sender::Exchange : public transfer::CurlRequest {
public:
    Exchange(const Sender& sender, const std::string& url, const char* protocols)
        : CurlRequest(url, protocols, sender.settings_.caDir) {
        set(CURLOPT_TIMEOUT, kExchangeSeconds);
        set(CURLOPT_WRITEFUNCTION, keepStart);
        set(CURLOPT_WRITEDATA, &reply_);
        set(CURLOPT_NOPROGRESS, 0L);
        set(CURLOPT_XFERINFOFUNCTION, stopIfSet);
        set(CURLOPT_XFERINFODATA, &sender.isAbandoned_);
    }

    // Gives the server's last status.
    long perform() {
        const CURLcode code = run();
        const long status = fact<long>(CURLINFO_RESPONSE_CODE);
        // These are SMTP's refusals of a mailbox or a message. Its others are about the site's own settings.
        const bool isForGood = status >= 550 && status <= 554 && code != CURLE_LOGIN_DENIED;
        if (code != CURLE_OK) fail(isForGood ? ErrorKind::Invalid : ErrorKind::Unavailable, "{}", complaintOf(code));
        return status;
    }

    const std::string& reply() const { return reply_; }

private:
    std::string reply_;
};

Sender::Sender(const Settings& settings, System& system)
    : settings_(settings.notify),
      findKey_([&settings, &system] { return signingKey(settings, system); }),
      system_(system) {
    checkSettings(settings_);
    checkTemplates(settings_);
    if (!settings_.smtpPasswordFile.empty())
        password_ = trim(withoutByteOrderMark(system.readSiteFile(settings_.smtpPasswordFile)));
    key();
}

// A reload may allow the first webhook.
std::string Sender::key() const {
    const Lock lock(mutex_);
    if (key_.empty()) key_ = findKey_();
    return key_;
}

// The settings may have been narrowed since the job was accepted.
void Sender::send(const OutgoingMessage& message) const {
    const bool isMail = !mailboxIn(message.address).empty();
    if (isMail && settings_.smtp.empty()) fail(ErrorKind::Unsupported, "the site no longer sends e-mail (notify.smtp)");
    if (isMail) return mail(message);
    if (!isAmong(message.address, settings_.admins) && !isCovered(message.address, settings_.allow.get()))
        fail(ErrorKind::Unsupported, "the site no longer allows it (notify.allow)");
    post(message);
}

void Sender::mail(const OutgoingMessage& message) const {
    const std::string email = emailOf(message, settings_.from);
    std::string_view rest = email;
    Exchange exchange(*this, settings_.smtp, "smtp,smtps");
    exchange.set(CURLOPT_MAIL_FROM, settings_.from.c_str());
    exchange.addTo(CURLOPT_MAIL_RCPT, {mailboxIn(message.address)});
    exchange.set(CURLOPT_UPLOAD, 1L);
    exchange.set(CURLOPT_READFUNCTION, giveNext);
    exchange.set(CURLOPT_READDATA, &rest);
    if (!settings_.smtpUser.empty()) {
        exchange.set(CURLOPT_USE_SSL, static_cast<long>(CURLUSESSL_ALL));
        exchange.set(CURLOPT_USERNAME, settings_.smtpUser.c_str());
        exchange.set(CURLOPT_PASSWORD, password_.c_str());
    }
    exchange.perform();
}

void Sender::post(const OutgoingMessage& message) const {
    const std::string body = webhookBodyOf(message, settings_);
    const std::string sent = std::to_string(toTime(system_.now()).time_since_epoch().count());
    Exchange exchange(*this, message.address, "http,https");
    exchange.addTo(CURLOPT_HTTPHEADER, {"Content-Type: application/json", "Expect:", "webhook-id: " + message.id,
                                        "webhook-timestamp: " + sent,
                                        "webhook-signature: v1," + hmacOf(join({message.id, sent, body}, "."), key())});
    exchange.set(CURLOPT_POSTFIELDS, body.c_str());
    if (const long status = exchange.perform(); status / 100 != 2) {
        const std::string complaint = fmt::format("it answered with status {}", status);
        if (isAmong(status, std::array{400L, 403L, 404L, 410L})) fail(ErrorKind::Invalid, "{}", complaint);
        throw transfer::ServerBusy(complaint, Seconds(exchange.fact<curl_off_t>(CURLINFO_RETRY_AFTER)));
    }
    // WeChat Work refuses with status 200.
    const Json reply = Json::parse(exchange.reply(), nullptr, /*allow_exceptions=*/false);
    if (reply.is_object() && reply.contains("errcode") && reply["errcode"].is_number() && reply["errcode"] != 0)
        fail(ErrorKind::Unavailable, "it answered with errcode {}", reply["errcode"].dump());
}

}  // namespace gridgate::notify
