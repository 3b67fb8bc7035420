#include "service/notify/wording.h"

#include "service/notify/addresses.h"
#include "support/check.h"
#include "support/property.h"

namespace gridgate::test {

TEST(anyTextStaysTextInAnEmailAndInEachKindOfWebhook) {
    NotifySettings settings;
    settings.templates = {{"https://chat.invalid/", "wechat"}};
    Strings pieces = awkwardPieces();
    pieces.insert(pieces.end(), {"\xFF", "\r\n\r\n", "<!channel>", "{{id}}", std::string(400, '<')});
    CHECK(forAllTexts(pieces, [&](const std::string& text) {
        OutgoingMessage message{"id", "mailto:a@example.org", NoticeKind::Stuck, "HeldBySystem"};
        message.items.assign(3, {.activityId = "a", .jobName = text, .text = text, .advice = text, .repair = text});
        const std::string email = notify::emailOf(message, "gridgate@example.org");
        const auto isPlain = [](std::string_view line) { return line.size() < 998 && oneLine(line) == line; };
        message.address = "https://broker.invalid/";
        const Json document = Json::parse(notify::webhookBodyOf(message, settings));
        message.address = "https://chat.invalid/room";
        const std::string chat = Json::parse(notify::webhookBodyOf(message, settings))["text"]["content"];
        return split(split(email, "\r\n\r\n").front(), "\r\n").size() == 9 &&
               std::ranges::all_of(split(email, "\r\n"), isPlain) &&
               document["Items"][0].value("JobName", "") == wellFormed(text) && chat.size() <= 2048 &&
               !contains(chat, "<");
    }));
}

TEST(settingsThatCouldDeliverNothingAreRefusedByName) {
    const auto check = [](const std::function<void(NotifySettings&)>& change) {
        NotifySettings settings;
        change(settings);
        notify::checkSettings(settings);
        notify::checkTemplates(settings);
    };
    CHECK_FAILS(check([](auto& notify) { notify.smtp = "mail.invalid:25"; }), Invalid, "must start with smtp://");
    CHECK_FAILS(check([](auto& notify) { notify.smtp = "smtp://mail.invalid"; }), Invalid, "needs notify.from");
    CHECK_FAILS(check([](auto& notify) { notify.admins = {"mailto:a@example.org"}; }), Invalid, "sends no e-mail");
    CHECK_FAILS(check([](auto& notify) { notify.allow = Strings{"https://chat.invalid/*"}; }), Invalid, "takes no *");
    CHECK_FAILS(check([](auto& notify) { notify.templates["https://chat.invalid"] = "teams"; }), Invalid,
                "must be slack");
    CHECK_FAILS(check([](auto& notify) { notify.templates["https://chat.invalid"] = R"("{{txt}}")"; }), Invalid,
                "has {{txt}}");
}

}  // namespace gridgate::test
