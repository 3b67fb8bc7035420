// Where messages may go: "mailto:" addresses, and the URLs of webhooks. Refusals are thrown as Error.
#pragma once

#include "config/settings.h"
#include "service/records/job.h"

namespace gridgate::notify {

// Empty for a webhook.
std::string mailboxIn(const std::string& address);

// For a log: a webhook's path is often its secret.
std::string showableAddress(const std::string& address);

// Whether a webhook is at or below one of those URLs.
bool isCovered(const std::string& address, const Strings& urls);

void checkSettings(const NotifySettings& settings);

// Those in a job's Notify.
void checkUsersAddresses(const Strings& addresses, const NotifySettings& settings);

Strings alarmAddressesFor(const Job& job, const NotifySettings& settings);

}  // namespace gridgate::notify
