#include "transfer/steps.h"

#include <fcntl.h>

#include "model/error.h"
#include "model/json.h"
#include "system/confined.h"
#include "system/posix_system.h"
#include "transfer/endpoint.h"

namespace gridgate::transfer {
namespace {

// Anything smaller is quicker to fetch again than to keep a journal for.
constexpr int64_t kWorthResuming = 64 * kKiB;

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
        if (!journal_.base) downloadWhileItGains(*endpoint(), draft);
        if (order_.creation != CreationFlag::append)
            return confined::closeDraft(place_, order_.label, DraftFate::Publish);
        if (!journal_.isDone) appendDraft(draft);
        confined::closeDraft(place_, order_.label, DraftFate::Discard);
    }

    void copy() {
        if (isThere()) return;
        const Descriptor from = confined::open({order_.fromFolder, order_.fromFile}, O_RDONLY);
        const Descriptor draft = confined::openDraft(place_, order_.label);
        draft.resize(0, order_.file);
        copyAll(from, draft);
        const bool isExecutable = (from.status().st_mode & S_IXUSR) != 0;
        confined::closeDraft(place_, order_.label, isExecutable ? DraftFate::PublishExecutable : DraftFate::Publish);
    }

    void send() {
        if (journal_.isDone) return;
        const Descriptor file = confined::open(place_, O_RDONLY);
        const int64_t size = file.status().st_size;
        checkSize(size);
        const std::unique_ptr<Endpoint> target = endpoint();
        if (order_.creation == CreationFlag::overwrite) return target->write(file, 0, size, CreationFlag::overwrite);

        const bool appends = order_.creation == CreationFlag::append;
        const std::optional<int64_t> there = target->size();
        const bool mayHaveBegun = journal_.base && (appends ? there.value_or(0) != journal_.base : there.has_value());
        const std::optional<int64_t> sent = mayHaveBegun ? sentEarlier(*target, file) : std::nullopt;
        if (!appends && there && !sent)
            fail(ErrorKind::Invalid, "it is there already, and CreationFlag is dontOverwrite");
        if (mayHaveBegun && !sent) fail(ErrorKind::Invalid, "something else changed it while it was being appended to");
        if (!journal_.base) note([&] { journal_.base = there.value_or(0); });
        target->write(file, appends ? sent.value_or(0) : 0, size,
                      appends || !sent ? order_.creation : CreationFlag::overwrite);
        note([&] { journal_.isDone = true; });
    }

private:
    struct SourceChanged {};

    std::unique_ptr<Endpoint> endpoint() const {
        const ParsedUrl url = parseUrl(order_.remote.url);
        checkAllowed(url, order_.policy);
        return url.scheme == "file" ? fileEndpoint(url, order_.policy)
                                    : networkEndpoint(url, order_.remote, order_.policy);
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

void carryOut(const Order& order) {
    switch (order.task) {
    case Task::Fetch: return Step(order).fetch();
    case Task::Copy: return Step(order).copy();
    case Task::Send: return Step(order).send();
    case Task::Remove: return confined::remove({order.folder, order.file});
    case Task::Discard: return confined::closeDraft({order.folder, order.file}, order.label, DraftFate::Discard);
    }
}

}  // namespace gridgate::transfer
