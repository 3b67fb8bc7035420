// A message as an e-mail, and as the body of a webhook. Users' text stays text in each.
#pragma once

#include "config/settings.h"
#include "service/records/notice.h"

namespace gridgate::notify {

// With its headers, and with the line ends of SMTP.
std::string emailOf(const OutgoingMessage& message, const std::string& from);

// By the site's template for its address, or else as a JSON document.
std::string webhookBodyOf(const OutgoingMessage& message, const NotifySettings& settings);

// Throws Error for one that does not give JSON.
void checkTemplates(const NotifySettings& settings);

}  // namespace gridgate::notify
