#include "service/health/casebook.h"

namespace gridgate::health {

Case Casebook::find(const std::string& key) const {
    const std::lock_guard lock(mutex_);
    const auto found = cases_.find(key);
    return found == cases_.end() ? Case{key} : found->second;
}

void Casebook::save(const std::vector<CaseChange>& changes) {
    inChunks<CaseChange>(changes, [&](const std::vector<CaseChange>& chunk) {
        std::vector<Case> cases;
        std::vector<Notice> notices;
        for (const CaseChange& change : chunk) {
            cases.push_back(change.next);
            notices.insert(notices.end(), change.notices.begin(), change.notices.end());
        }
        context_.store.saveCases(cases, {}, notices, context_.now());
        const std::lock_guard lock(mutex_);
        for (const Case& each : cases) cases_[each.key] = each;
    });
}

void Casebook::closeAllBut(const std::function<bool(const std::string&)>& isOpen) {
    Strings closed;
    for (const auto& [key, each] : cases_) {
        if (!isOpen(key)) closed.push_back(key);
    }
    inChunks<std::string>(closed, [&](const Strings& chunk) {
        context_.store.saveCases({}, chunk, {}, context_.now());
        const std::lock_guard lock(mutex_);
        for (const std::string& key : chunk) cases_.erase(key);
    });
}

}  // namespace gridgate::health
