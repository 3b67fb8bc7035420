// What gridgate writes itself, and reads back from a peer or a file: messages, units and the wrapper's record.
#include "model/zone.h"
#include "protocol/activity.h"
#include "protocol/envelope.h"
#include "protocol/fault.h"
#include "protocol/record_xml.h"
#include "service/http/request_parser.h"
#include "target.h"
#include "xml/parser.h"

namespace gridgate::fuzz {
namespace {

template <class T>
std::string asXml(const T& record) {
    xml::Writer out;
    protocol::writeMember(out, "Record", record);
    return out.finish();
}

template <class T>
T fromXml(const xml::Element& element) {
    T record;
    protocol::readMember(element, record);
    return record;
}

template <class Info>
void readListing(const xml::Element& body) {
    const auto listing = unlessRefused([&] { return fromXml<Listing<Info>>(body); });
    if (!listing || listing->records.empty()) return;
    const std::string text = asXml(*listing);
    expect(asXml(fromXml<Listing<Info>>(xml::parse(text))) == text, "another listing");
}

// A claimed job's folder. The file `started` holds the second of two texts, and all others the first.
class FilledFolder : public UserAccess {
public:
    explicit FilledFolder(std::string_view input) : texts_(twoOutputs(input)) {}

    std::optional<std::string> read(const Path& path) override {
        return std::string(path == "control/started" ? texts_.second : texts_.first);
    }
    std::optional<std::string> readLink(const Path&) override { return "7"; }
    Strings list(const Path&) override { return {"claim", "started", "ended", "problem"}; }

    Account account() override { std::abort(); }
    GatedScript startScript(const Path&, const Environment&, const Path&) override { std::abort(); }
    void signalSession(pid_t, int, const std::string&) override { std::abort(); }
    CommandOutput run(const Command&) override { std::abort(); }
    void makeFolder(const Path&) override { std::abort(); }
    void write(const Path&, std::string_view) override { std::abort(); }
    bool makeLink(const Path&, const std::string&) override { std::abort(); }
    void touch(const Path&) override { std::abort(); }
    void tryWriting(const Path&) override { std::abort(); }
    DiskSpace spaceIn(const Path&) override { std::abort(); }
    FileFacts factsInside(const ConfinedPath&) override { std::abort(); }
    std::string readInside(const ConfinedPath&, const FileFacts&, int64_t, int64_t) override { std::abort(); }
    std::vector<FileEntry> listInside(const ConfinedPath&) override { std::abort(); }
    int64_t writeDraft(const ConfinedPath&, const std::string&, int64_t, std::string_view) override { std::abort(); }
    void removeInside(const ConfinedPath&) override { std::abort(); }
    void closeDraft(const ConfinedPath&, const std::string&, DraftFate) override { std::abort(); }
    Descriptor startTransfers() override { std::abort(); }
    void remove(const Path&) override { std::abort(); }

private:
    std::pair<std::string_view, std::string_view> texts_;
};

}  // namespace

// The requests in some bytes are the same, however the bytes arrive, up to the first that is refused.
FUZZ_TARGET(http) {
    const auto requestsIn = [&](size_t run) {
        http::RequestParser parser;
        Strings requests;
        std::optional<std::string> current;
        try {
            for (size_t at = 0; at < input.size(); at += run) {
                parser.feed(input.substr(at, run));
                for (http::Request request; current || parser.readHead(request); request = {}) {
                    if (!current) current = request.method + request.path;
                    if (!parser.readBody([&](std::string_view bytes) { *current += bytes; }, false)) break;
                    requests.push_back(std::exchange(current, std::nullopt).value());
                }
            }
        } catch (const Error&) {
            return requests;
        }
        return requests;
    };
    expect(requestsIn(3) == requestsIn(input.size()), "the requests");
}

FUZZ_TARGET(soap) {
    const std::optional<xml::Element> body = unlessRefused([&] { return protocol::bodyOf(xml::parse(input)); });
    if (!body) return;
    xml::Writer out = protocol::startEnvelope();
    protocol::writeFault(out, "soap:Fault", Error(ErrorKind::Invalid, Problem{std::string(input), body->name}),
                         protocol::kFinalDialect);
    xml::parse(out.finish());
    readListing<HostInfo>(*body);
    readListing<JobInfo>(*body);
    readListing<QueueInfo>(*body);
    readListing<ReservationInfo>(*body);
}

FUZZ_TARGET(units) {
    static const Zone zone("Europe/Warsaw");
    if (const std::optional<Bytes> size = parseSize(input)) {
        expectSound(*size, "size");
        readable(*size);
    }
    const std::optional<Milliseconds> fine = parseDuration(input);
    const std::optional<Seconds> whole = fine ? std::optional(std::chrono::ceil<Seconds>(*fine)) : std::nullopt;
    for (const std::optional<Seconds>& duration : {whole, parseXsdDuration(input), parseClockTime(input)}) {
        if (!duration) continue;
        expect(*duration >= Seconds(0) && *duration <= kLongestDuration, "duration");
        expect(parseDuration(readable(*duration)) == *duration, "readable duration");
        expect(parseClockTime(hoursMinutesSeconds(*duration)) == *duration, "clock time");
    }
    for (const std::optional<Time>& time : {parseTime(input), zone.parse("%F %T", input)}) {
        if (!time) continue;
        expectSound(*time, "time");
        zone.format("%F %T", *time);
        zone.isAmbiguous(*time);
    }
}

FUZZ_TARGET(wrapper) {
    FilledFolder folder(input);
    const WrapperRecord record = JobFolder(folder, {}).read();
    expectSound(record.started, "started");
    expectSound(record.lastAlive, "alive");
    expectSound(record.gapBetweenSignsOfLife());
    if (!record.end) return;
    expectSound(record.end->time, "time");
    expectSound(record.end->cpuTime, "CPU time");
}

}  // namespace gridgate::fuzz
