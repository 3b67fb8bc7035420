#include "transfer/steps.h"

#include <fcntl.h>

#include <span>

#include "model/error.h"
#include "model/json.h"
#include "system/confined.h"
#include "system/posix_system.h"
#include "transfer/checksums.h"
#include "transfer/endpoint.h"
#include "transfer/unpack.h"

namespace gridgate::transfer {
namespace {

// Anything smaller is quicker to fetch again than to keep a journal for.
constexpr int64_t kWorthResuming = 64 * kKiB;

constexpr Bytes kLargestTemplate{64 * kMiB};

Descriptor openFirstOf(std::span<const Place> places) {
    try {
        return confined::open({places.front().folder, places.front().file}, O_RDONLY);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::NotFound || places.size() == 1) throw;
        return openFirstOf(places.subspan(1));
    }
}

// In one pass, so a value is never taken for a token. Of two tokens that start at one place, the longer wins.
void writeReplacing(std::string_view text, const std::map<std::string, std::string>& tokens,
                    const std::function<void(std::string_view)>& write) {
    std::multimap<size_t, std::string_view> next;  // where each token next stands
    for (const auto& [token, value] : tokens) next.emplace(text.find(token), token);
    size_t at = 0;
    while (next.begin()->first != std::string_view::npos) {
        const auto [first, last] = next.equal_range(next.begin()->first);
        const auto longest =
            std::ranges::max_element(first, last, {}, [](const auto& each) { return each.second.size(); });
        const auto [start, token] = *longest;
        next.erase(longest);
        if (start >= at) {
            write(std::string(text.substr(at, start - at)) + tokens.at(std::string(token)));
            at = start + token.size();
        }
        next.emplace(text.find(token, at), token);
    }
    write(text.substr(at));
}

// Moves the file, and does so again while it differs from the server's checksum. One that differs every time is bad
// where it lies, and waiting would not mend it.
void moveIntact(const Endpoint& server, const Descriptor& file, const std::function<void(bool isRepeat)>& move) {
    constexpr int kMostTries = 3;
    for (int tries = 1;; ++tries) {
        move(tries > 1);
        const std::optional<std::string> mismatch = mismatchOf(file, server.digest());
        if (!mismatch) return;
        if (tries == kMostTries) fail(ErrorKind::Invalid, "{} (tried {} times)", *mismatch, tries);
    }
}

// What earlier attempts at one transfer have learnt.
struct Journal {
    std::string label{};
    Version source{};               // of which the draft has the start
    std::optional<int64_t> base{};  // the destination's size before it was first touched
    bool isDone = false;

    static void members(auto& self, auto&& visit) {
        visit("Label", self.label);
        visit("SourceSize", self.source.size);
        visit("SourceModified", self.source.modified);
        visit("Base", self.base);
        visit("Done", self.isDone);
    }
};

class Step {
public:
    explicit Step(const Order& order) : order_(order), place_{order.folder, order.file}, journal_{order.label} {
        const Json stored = Json::parse(system_.read(order.journal).value_or(""), nullptr, /*allow_exceptions=*/false);
        if (stored.is_object() && stored.value("Label", "") == order.label) journal_ = fromJson<Journal>(stored);
    }

    void fetch() {
        if (order_.creation == CreationFlag::dontOverwrite && isThere()) return;
        const Descriptor draft = confined::openDraft(place_, order_.label);
        if (!journal_.base) {
            const std::unique_ptr<Endpoint> source = endpoint();
            moveIntact(*source, draft, [&](bool isRepeat) {
                if (isRepeat) draft.resize(0, order_.file);
                downloadWhileItGains(*source, draft);
            });
        }
        if (order_.creation != CreationFlag::append) return publish(DraftFate::Publish);
        if (!journal_.isDone) appendDraft(draft);
        confined::closeDraft(place_, order_.label, DraftFate::Discard);
    }

    void copy() {
        if ((order_.task == Task::Copy || order_.creation == CreationFlag::dontOverwrite) && isThere()) return;
        const Descriptor from = openFirstOf(order_.from);
        const Descriptor draft = confined::openDraft(place_, order_.label);
        draft.resize(0, order_.file);
        copyAll(from, draft);
        const bool isExecutable = (from.status().st_mode & S_IXUSR) != 0;
        publish(isExecutable ? DraftFate::PublishExecutable : DraftFate::Publish);
    }

    void send() {
        if (journal_.isDone) return;
        const Descriptor file = confined::open(place_, O_RDONLY);
        const int64_t size = file.status().st_size;
        checkSize(size);
        const std::unique_ptr<Endpoint> target = endpoint();
        if (order_.creation == CreationFlag::overwrite)
            return moveIntact(*target, file, [&](bool) { target->write(file, 0, size, CreationFlag::overwrite); });

        const bool appends = order_.creation == CreationFlag::append;
        const std::optional<int64_t> there = target->size();
        const bool mayHaveBegun = journal_.base && (appends ? there.value_or(0) != journal_.base : there.has_value());
        const std::optional<int64_t> sent = mayHaveBegun ? sentEarlier(*target, file) : std::nullopt;
        if (!appends && there && !sent)
            fail(ErrorKind::Invalid, "it is there already, and CreationFlag is dontOverwrite");
        if (mayHaveBegun && !sent) fail(ErrorKind::Invalid, "something else changed it while it was being appended to");
        if (!journal_.base) note([&] { journal_.base = there.value_or(0); });
        moveIntact(*target, file, [&](bool isRepeat) {
            target->write(file, appends ? sent.value_or(0) : 0, size,
                          appends || (!sent && !isRepeat) ? order_.creation : CreationFlag::overwrite);
        });
        note([&] { journal_.isDone = true; });
    }

private:
    struct SourceChanged {};

    std::unique_ptr<Endpoint> endpoint() const { return endpointFor(order_.remote, order_.policy); }

    // Tokens are replaced in a second draft, so that a repeat never replaces them twice.
    void publish(DraftFate fate) const {
        if (order_.tokens.empty()) return confined::closeDraft(place_, order_.label, fate);
        const Descriptor draft = confined::openDraft(place_, order_.label);
        if (draft.status().st_size > kLargestTemplate.count)
            fail(ErrorKind::TooLarge, "it is larger than the {} that a TemplateFile may be",
                 readable(kLargestTemplate));
        const std::string label = order_.label + "_filled";
        const Descriptor filled = confined::openDraft(place_, label);
        filled.resize(0, order_.file);
        const std::string text = draft.readToEnd(order_.file);
        writeReplacing(text, order_.tokens, [&](std::string_view bytes) { filled.write(bytes, order_.file); });
        confined::closeDraft(place_, label, fate);
        confined::closeDraft(place_, order_.label, DraftFate::Discard);
    }

    // How much of the file an earlier attempt left there; nothing if what is there is not the file's start.
    std::optional<int64_t> sentEarlier(Endpoint& target, const Descriptor& file) const {
        int64_t same = 0;
        try {
            target.read(*journal_.base, [&](const Version&, std::string_view bytes) {
                if (!file.holds(same, bytes, order_.file)) fail(ErrorKind::Invalid, "it differs");
                same += std::ssize(bytes);
            });
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Unavailable) throw;
            return std::nullopt;
        }
        return same > 0 || journal_.base == 0 ? std::optional(same) : std::nullopt;
    }

    void note(const std::function<void()>& change) {
        change();
        system_.write(order_.journal, toJson(journal_).dump());
    }

    bool isThere() const {
        try {
            return static_cast<bool>(confined::open(place_, O_PATH));
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::NotFound) throw;
            return false;
        }
    }

    void checkSize(int64_t size) const {
        if (size > order_.policy.maxSize.count)
            fail(ErrorKind::TooLarge, "it is larger than {} (staging.max_size)", readable(order_.policy.maxSize));
    }

    void copyAll(const Descriptor& from, const Descriptor& to) const {
        from.forEachBlock(0, from.status().st_size, order_.file,
                          [&](std::string_view bytes) { to.write(bytes, order_.file); });
        to.flush(order_.file);
    }

    // A long download may break often, and an attempt that got further is no failure.
    void downloadWhileItGains(Endpoint& source, const Descriptor& draft) {
        for (int64_t had = draft.status().st_size;; had = draft.status().st_size) {
            try {
                return download(source, draft);
            } catch (const Error& error) {
                const bool gained = journal_.source.size > 0 && draft.status().st_size >= had + kWorthResuming;
                if (error.kind() != ErrorKind::Unavailable || !gained || !order_.policy.retries) throw;
            }
        }
    }

    void download(Endpoint& source, const Descriptor& draft) {
        const int64_t had = draft.status().st_size;
        if (had == 0 || had >= journal_.source.size || !resume(source, draft, had)) {
            draft.resize(0, order_.file);
            int64_t size = 0;
            source.read(0, [&](const Version& whole, std::string_view bytes) {
                const Version usable = whole.size >= kWorthResuming && whole.modified >= 0 ? whole : Version{};
                if (size == 0 && usable != journal_.source) note([&] { journal_.source = usable; });
                checkSize(std::max(whole.size, size += std::ssize(bytes)));
                draft.write(bytes, order_.file);
            });
        }
        draft.flush(order_.file);
    }

    // False if the download must start again.
    bool resume(Endpoint& source, const Descriptor& draft, int64_t had) const {
        draft.resize(had, order_.file);
        try {
            source.read(had, [&](const Version& whole, std::string_view bytes) {
                if (whole != journal_.source) throw SourceChanged();
                checkSize(had += std::ssize(bytes));
                draft.write(bytes, order_.file);
            });
        } catch (const SourceChanged&) {
            return false;
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Unavailable) throw;
        }
        return had == journal_.source.size;
    }

    void appendDraft(const Descriptor& draft) {
        const Descriptor file = confined::open(place_, O_WRONLY | O_CREAT);
        if (!journal_.base) note([&] { journal_.base = file.status().st_size; });
        file.resize(*journal_.base, order_.file);
        copyAll(draft, file);
        note([&] { journal_.isDone = true; });
    }

    const Order& order_;
    const ConfinedPath place_;
    PosixSystem system_;
    Journal journal_;
};

}  // namespace

std::unique_ptr<Endpoint> endpointFor(const Remote& remote, const Policy& policy) {
    const ParsedUrl url = parseUrl(remote.url);
    checkAllowed(url, policy);
    return url.scheme == "file" ? fileEndpoint(url, policy) : networkEndpoint(url, remote, policy);
}

void carryOutForOneFile(const Order& order) {
    switch (order.task) {
    case Task::Fetch: return Step(order).fetch();
    case Task::Copy:
    case Task::Take: return Step(order).copy();
    case Task::Unpack: return unpack({order.folder, order.file}, order.policy.maxSize);
    case Task::Send: return Step(order).send();
    case Task::Remove: return confined::remove({order.folder, order.file});
    case Task::Discard: return confined::closeDraft({order.folder, order.file}, order.label, DraftFate::Discard);
    }
}

}  // namespace gridgate::transfer
