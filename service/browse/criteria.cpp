#include "service/browse/criteria.h"

namespace gridgate {
namespace {

constexpr size_t kLongestText = 400;

bool isStateName(const std::string& word) {
    return parseName<JobStatus>(word) || parseName<SubState>(word) || parseName<Outcome>(word) ||
           parseName<ActivityState>(word);
}

std::optional<Diagnosis> diagnosisOfUnfinished(std::string_view name) {
    const std::optional<Diagnosis> diagnosis = parseName<Diagnosis>(name);
    return diagnosis < Diagnosis::OutOfMemory ? diagnosis : std::nullopt;
}

// States as the dashboard words them, without their spaces.
constexpr std::pair<std::string_view, std::string_view> kStatePhrases[] = {{"waiting", "Pending"},
                                                                           {"waitinginthequeue", "Queued"},
                                                                           {"waitingingridgate", "Accepted"},
                                                                           {"waitingforuploads", "AwaitingFiles"},
                                                                           {"waitingforinputs", "StagingIn"},
                                                                           {"outoftime", "TimedOut"}};

std::string textOf(const JobInfo& job, bool withIdentity) {
    Strings texts = {job.activityId,
                     job.jobId,
                     job.jobName,
                     job.ownerName,
                     job.queueName,
                     job.reservationId,
                     job.vo,
                     job.diagnosis,
                     withIdentity ? job.identity : "",
                     join(job.executionHosts, "\n")};
    for (const auto& [name, value] : job.labels) texts.push_back(join({name, value}, "="));
    return lowerCase(join(texts, "\n"));
}

// Whether a job's stored record has the text just as it is.
bool isStoredAsItIs(std::string_view text) {
    return text == oneLine(text) && text.find_first_of("\"\\") == std::string_view::npos;
}

}  // namespace

Criteria::Criteria(const SearchQuery& query, const Caller& viewer)
    : seesIdentities_(viewer.seesIdentities()), isStuck_(query.isStuck), dependsOn_(query.dependsOn) {
    if (query.text.size() > kLongestText)
        failElement(ErrorKind::Invalid, "Text", "may have at most {} bytes", kLongestText);
    for (const std::string& name : query.diagnoses) {
        const std::optional<Diagnosis> diagnosis = diagnosisOfUnfinished(name);
        if (!diagnosis)
            failElement(ErrorKind::Invalid, "Diagnosis", "\"{}\" is none that an unfinished job can have",
                        excerpt(name));
        diagnoses_.insert(*diagnosis);
    }
    InfoFilter filter = query.filter;
    addWords(words(lowerCase(query.text)), filter);

    storeSearch = searchFor(filter, viewer);
    if (isStuck_ || !diagnoses_.empty()) storeSearch.outcomes.emplace();
    Strings texts;
    for (const std::string& word : words_)
        texts.emplace_back(split(word, "=").back());  // a label is stored in two parts
    texts.push_back(dependsOn_);
    if (filter.queues.size() == 1) texts.push_back(filter.queues.front());
    for (const std::string& text : texts) {
        if (text.size() > storeSearch.text.size() && isStoredAsItIs(text)) storeSearch.text = text;
    }

    rest_ = std::move(filter);
    kind_ = {.owners = std::exchange(rest_.owners, {}),
             .states = std::exchange(rest_.states, {}),
             .queues = std::exchange(rest_.queues, {})};
    matchesKind_ = jobMatcher(kind_);
    matchesRest_ = jobMatcher(rest_);
}

// False if the name means nothing special.
bool Criteria::addName(const std::string& name, InfoFilter& filter) {
    if (name == "stuck") {
        isStuck_ = true;
    } else if (const std::optional<std::string_view> state = lookUp(kStatePhrases, name); state || isStateName(name)) {
        filter.states.emplace_back(state.value_or(name));
    } else if (const std::optional<Diagnosis> diagnosis = diagnosisOfUnfinished(name)) {
        diagnoses_.insert(*diagnosis);
    } else {
        return false;
    }
    return true;
}

// A name may be typed with spaces, so the longest run of words that makes one is taken.
void Criteria::addWords(const Strings& all, InfoFilter& filter) {
    for (auto first = all.begin(); first != all.end();) {
        auto last = all.end();
        while (last != first && !addName(join({first, last}, ""), filter)) --last;
        if (last == first) {
            const std::string& word = *last++;
            const bool isQuoted = word.size() > 2 && word.starts_with('"') && word.ends_with('"');
            words_.push_back(isQuoted ? word.substr(1, word.size() - 2) : word);
        }
        first = last;
    }
}

// An unfinished sweep takes its state from its members, which are counted in its place.
bool Criteria::admitKind(const JobInfo& job, const health::Standing* standing) const {
    if (job.isSweep() && !job.outcome && !kind_.states.empty()) return false;
    if (isStuck_ && (standing == nullptr || !standing->isStuck)) return false;
    if (!diagnoses_.empty() && (standing == nullptr || !diagnoses_.contains(standing->diagnosis))) return false;
    return matchesKind_(job);
}

bool Criteria::admit(const JobInfo& job, const health::Standing* standing) const {
    if (!admitKind(job, standing) || !matchesRest_(job)) return false;
    if (!dependsOn_.empty() && !isAmong(dependsOn_, job.after) && !isAmong(dependsOn_, job.afterAny)) return false;
    if (words_.empty()) return true;
    const std::string text = textOf(job, seesIdentities_);
    return std::ranges::all_of(words_, [&](const std::string& word) { return contains(text, word); });
}

bool Criteria::areOnlyOfKind() const {
    return rest_ == InfoFilter{} && dependsOn_.empty() && words_.empty();
}

bool Criteria::admitAll() const {
    return areOnlyOfKind() && kind_ == InfoFilter{} && !isStuck_ && diagnoses_.empty();
}

}  // namespace gridgate
