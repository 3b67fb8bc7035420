#include "service/notify/wording.h"

#include <fmt/chrono.h>

#include "model/error.h"
#include "model/json.h"
#include "service/notify/addresses.h"
#include "system/base64.h"

namespace gridgate::notify {
namespace {

constexpr size_t kMostListed = 20;
constexpr size_t kLongestLine = 900;   // SMTP allows 998 bytes
constexpr size_t kLongestChat = 2000;  // WeChat Work allows 2048

constexpr std::pair<std::string_view, std::string_view> kTemplates[] = {
    {"slack", R"({"text": "{{text}}", "mrkdwn": false})"},
    {"wechat", R"({"msgtype": "text", "text": {"content": "{{text}}"}})"},
};

std::string nameIn(const NewsItem& item) {
    return !item.hostName.empty()    ? "host " + item.hostName
           : item.activityId.empty() ? "job " + item.jobId
                                     : "activity " + item.activityId;
}

// It has nothing that a user or a scheduler wrote.
std::string subjectOf(const OutgoingMessage& message) {
    const NewsItem& first = message.items.at(0);
    const bool isOne = message.items.size() == 1;
    const std::string who =
        isOne && !first.activityId.empty()
            ? nameIn(first)
            : fmt::format("{} {}{}", message.items.size(), first.hostName.empty() ? "job" : "host", isOne ? "" : "s");
    return fmt::format("gridgate: {}{}: {}", who, message.kind == NoticeKind::Stuck ? " stuck" : "", message.cause);
}

std::string lineFor(const NewsItem& item) {
    std::string line = nameIn(item);
    if (!item.jobName.empty()) line += fmt::format(" \"{}\"", item.jobName);
    if (!item.ownerName.empty()) line += " of " + item.ownerName;
    if (item.outcome && item.diagnosis) line += fmt::format(" ({})", nameOf(*item.diagnosis));
    return excerpt(item.text.empty() ? line : line + ": " + item.text, kLongestLine);
}

// Jobs are left off the end until it fits.
Strings linesOf(const OutgoingMessage& message, size_t mostBytes) {
    const NewsItem& first = message.items.at(0);
    Strings closing;
    const auto isAlike = [&](const NewsItem& item) {
        return item.advice == first.advice && item.repair == first.repair;
    };
    if (!std::ranges::all_of(message.items, isAlike))
        closing.emplace_back("For the first (gridgate why has it for each):");
    if (!first.advice.empty()) closing.push_back(excerpt(first.advice, 300));
    if (!first.repair.empty()) closing.push_back(excerpt("Repair: " + first.repair, 400));
    Strings lines = {subjectOf(message)};
    constexpr size_t kForTheCount = 40;
    size_t bytes = lines[0].size() + join(closing, "\n").size() + kForTheCount;
    for (const NewsItem& item : message.items) {
        std::string line = lineFor(item);
        bytes += line.size() + 1;
        if (lines.size() > kMostListed || bytes > mostBytes) break;
        lines.push_back(std::move(line));
    }
    if (const size_t left = message.items.size() + 1 - lines.size(); left > 0)
        lines.push_back(fmt::format("and {} more", left));
    lines.insert(lines.end(), closing.begin(), closing.end());
    return lines;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
    const std::vector<std::string_view> parts = split(text, from);
    return join(Strings(parts.begin(), parts.end()), to);
}

// Chat services take what follows @, or is between < and >, for a mention or a link.
std::string chatTextOf(OutgoingMessage message) {
    for (NewsItem& item : message.items) {
        for (std::string* text : {&item.jobName, &item.text, &item.advice, &item.repair})
            *text = replaced(replaced(replaced(*text, "<", "\u2039"), ">", "\u203a"), "@", "\uff20");
    }
    return join(linesOf(message, kLongestChat), "\n");
}

std::string filledIn(std::string_view form, const OutgoingMessage& message) {
    const std::map<std::string_view, std::string> values = {{"text", chatTextOf(message)},
                                                            {"subject", subjectOf(message)},
                                                            {"cause", message.cause},
                                                            {"count", std::to_string(message.items.size())},
                                                            {"id", message.id}};
    const std::vector<std::string_view> parts = split(lookUp(kTemplates, form).value_or(form), "{{");
    std::string body(parts.front());
    for (size_t i = 1; i < parts.size(); ++i) {
        const std::string_view name = split(parts[i], "}}").front();
        if (name == parts[i] || !values.contains(trim(name)))
            fail(ErrorKind::Invalid, "has {{{{{}}}}}; the fields are text, subject, cause, count and id",
                 excerpt(name, 30));
        const std::string quoted = toJson(values.at(trim(name))).dump();
        body.append(quoted, 1, quoted.size() - 2).append(parts[i].substr(name.size() + 2));
    }
    return body;
}

}  // namespace

std::string emailOf(const OutgoingMessage& message, const std::string& from) {
    Strings lines = {
        "From: " + from,
        "To: " + mailboxIn(message.address),
        "Subject: " + subjectOf(message),
        fmt::format("Date: {:%a, %d %b %Y %H:%M:%S} +0000",
                    fmt::gmtime(std::chrono::system_clock::to_time_t(message.time))),
        fmt::format("Message-ID: <{}{}>", message.id, from.substr(from.find('@'))),
        "Auto-Submitted: auto-generated",
        "MIME-Version: 1.0",
        "Content-Type: text/plain; charset=utf-8",
    };
    const std::string body = join(linesOf(message, SIZE_MAX), "\r\n") + "\r\n";
    // libcurl cannot tell a server that a message has 8-bit text.
    const bool isAscii = std::ranges::all_of(body, [](unsigned char byte) { return byte < 0x80; });
    lines.emplace_back(isAscii ? "Content-Transfer-Encoding: 7bit" : "Content-Transfer-Encoding: base64");
    lines.emplace_back();
    constexpr size_t kBytesInALine = 57;
    for (size_t at = 0; !isAscii && at < body.size(); at += kBytesInALine)
        lines.push_back(toBase64(body.substr(at, kBytesInALine)));
    return join(lines, "\r\n") + "\r\n" + (isAscii ? body : "");
}

std::string webhookBodyOf(const OutgoingMessage& message, const NotifySettings& settings) {
    // A longer URL sorts after those that it lies below.
    const auto covers = [&](const auto& entry) { return isCovered(message.address, {entry.first}); };
    const auto form = std::find_if(settings.templates.rbegin(), settings.templates.rend(), covers);
    if (form != settings.templates.rend()) return filledIn(form->second, message);
    return Json{{"MessageID", message.id},       {"Time", toJson(message.time)},
                {"Kind", toJson(message.kind)},  {"Cause", message.cause},
                {"Count", message.items.size()}, {"Text", join(linesOf(message, SIZE_MAX), "\n")},
                {"Items", toJson(message.items)}}
        .dump();
}

void checkTemplates(const NotifySettings& settings) {
    const OutgoingMessage sample{.id = "a", .cause = "Running", .items = {{.activityId = "a"}}};
    for (const auto& [url, form] : settings.templates) {
        try {
            if (!Json::accept(filledIn(form, sample)))
                fail(ErrorKind::Invalid, "must be slack, wechat, or JSON with such fields as \"{{{{text}}}}\"");
        } catch (const Error& error) {
            fail(ErrorKind::Invalid, "notify.templates: the one for {} {}", showableAddress(url), error.what());
        }
    }
}

}  // namespace gridgate::notify
