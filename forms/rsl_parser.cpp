#include "forms/rsl_parser.h"

#include <map>

#include "model/error.h"

namespace gridgate::forms {
namespace {

constexpr int kDeepestNesting = 32;
constexpr size_t kMostSubstituted = 8 << 20;  // or a few definitions that double each other would fill the memory
constexpr std::string_view kSpace = " \t\r\n\f\v";
constexpr std::string_view kSpecial = "&|+=<>!()\"'^#$";

// What a word processor or a web page puts in place of quotes and spaces.
constexpr std::array<std::string_view, 5> kLookAlikes = {"\u201C", "\u201D", "\u2018", "\u2019", "\u00A0"};

class Parser {
public:
    explicit Parser(std::string_view text) : rest_(text) {}

    std::vector<RslRelation> job() {
        readTerm(0);
        if (!isAtEnd()) reject("\"{}\" follows the job; is a bracket missing before it?", excerpt(rest_, 30));
        return std::move(relations_);
    }

    std::vector<std::string_view> texts() {
        const std::string_view whole = rest_;
        if (!takes('+')) {
            job();
            return {whole};
        }
        std::vector<std::string_view> all;
        while (takes('(')) {
            const int opened = line_;
            const std::string_view start = rest_;
            readTerm(1);
            all.push_back(start.substr(0, start.size() - rest_.size()));
            close(opened);
            relations_.clear();
            variables_.clear();
        }
        if (!isAtEnd() || all.empty()) reject("+ must be followed only by jobs, each in brackets");
        return all;
    }

private:
    template <class... Args>
    [[noreturn]] void reject(fmt::format_string<Args...> format, Args&&... args) const {
        throw Error(ErrorKind::Invalid, Problem{fmt::format(format, std::forward<Args>(args)...), "", line_});
    }

    std::string_view advance(size_t count) {
        const std::string_view passed = rest_.substr(0, count);
        line_ += static_cast<int>(std::ranges::count(passed, '\n'));
        rest_.remove_prefix(passed.size());
        return passed;
    }

    // Passes over white space and comments first.
    bool isAtEnd() {
        for (advance(rest_.find_first_not_of(kSpace)); rest_.starts_with("(*");) {
            const size_t end = rest_.find("*)", 2);
            if (end == std::string_view::npos) reject("a comment is not closed with *)");
            advance(end + 2);
            advance(rest_.find_first_not_of(kSpace));
        }
        return rest_.empty();
    }

    bool isNext(char mark) { return !isAtEnd() && rest_.front() == mark; }
    bool takes(char mark) { return isNext(mark) && !advance(1).empty(); }

    void close(int opened) {
        if (takes(')')) return;
        if (!isAtEnd()) reject("\"{}\" cannot stand here; put it in quotes, or close the bracket", excerpt(rest_, 30));
        line_ = opened;
        reject("a bracket is not closed");
    }

    void checkDepth(int depth) const {
        if (depth > kDeepestNesting) reject("brackets are nested more than {} deep", kDeepestNesting);
    }

    // A relation, or several joined by &, any of which may be in brackets.
    void readTerm(int depth) {
        checkDepth(depth);
        if (isNext('#')) reject("# starts no comment in xRSL; write it as (* comment *)");
        if (isNext('|')) reject("alternatives (|) cannot be honoured; keep one of them");
        if (isNext('+')) reject("a file may have only one job; part those that + joins into files of their own");
        if (!takes('&') && !isNext('(')) return readRelation();
        while (takes('(')) {
            const int opened = line_;
            readTerm(depth + 1);
            close(opened);
        }
    }

    void readRelation() {
        const int line = line_;
        const std::optional<std::string> name = piece();
        if (!name) reject("an attribute's name is missing, as in (executable=\"job.sh\")");
        const std::string comparison(isAtEnd() ? "" : advance(rest_.find_first_not_of("=<>!")));
        if (!isAmong(comparison, Strings{"=", "!=", "<", ">", "<=", ">="}))
            reject("{} must be followed by =", excerpt(*name, 40));
        if (!equalIgnoringCase(*name, "rsl_substitution"))
            return relations_.push_back({*name, comparison, values(0), line});
        if (comparison != "=") reject("rsl_substitution must be followed by =");
        while (const std::optional<RslValue> pair = value(0)) {
            if (!pair->items || pair->items->size() != 2 || pair->items->front().items || pair->items->back().items)
                reject("rsl_substitution needs pairs, such as (\"NAME\" \"value\")");
            variables_[pair->items->front().text] = pair->items->back().text;
        }
    }

    std::vector<RslValue> values(int depth) {
        checkDepth(depth);
        std::vector<RslValue> all;
        while (std::optional<RslValue> next = value(depth)) all.push_back(std::move(*next));
        return all;
    }

    // Pieces are one text if # joins them, or if they touch.
    std::optional<RslValue> value(int depth) {
        if (takes('(')) {
            const int opened = line_;
            RslValue list{.items = values(depth + 1)};
            close(opened);
            return list;
        }
        std::optional<std::string> text;
        for (bool isJoined = false; true; isJoined = true) {
            const std::optional<std::string> next = piece();
            if (!next && isJoined) reject("# must be followed by a text");
            if (!next) return std::nullopt;
            text = std::move(text).value_or("") + *next;
            const bool touches = startsWithWord() || rest_.substr(0, 1).find_first_of("$\"'^") == 0;
            if (!touches && !takes('#')) return RslValue{*text};
        }
    }

    static bool isOfWord(char each) {
        return kSpace.find(each) == std::string_view::npos && kSpecial.find(each) == std::string_view::npos;
    }
    bool startsWithWord() const { return !rest_.empty() && isOfWord(rest_.front()); }

    // A word, a quoted text or a variable.
    std::optional<std::string> piece() {
        if (isNext('"') || isNext('\'')) return quoted(1);
        if (isNext('^')) return quoted(2);
        if (takes('$')) return variable();
        if (!startsWithWord()) return std::nullopt;
        const std::string_view word = advance(std::ranges::find_if_not(rest_, isOfWord) - rest_.begin());
        if (std::ranges::any_of(kLookAlikes, [&](std::string_view each) { return contains(word, each); }))
            reject("{} has a curly quote or a no-break space; use plain ones", excerpt(word, 40));
        return std::string(word);
    }

    // A quotation mark is doubled to stand for itself. ^X opens a text that X^ closes, for any character X.
    std::string quoted(size_t lengthOfMark) {
        const std::string_view opening = rest_.substr(0, lengthOfMark);
        const std::string closing(opening.rbegin(), opening.rend());
        std::string text;
        while (true) {
            const size_t end = rest_.find(closing, lengthOfMark);
            if (end == std::string_view::npos) reject("a text is not closed with {}", excerpt(closing));
            text += advance(end + lengthOfMark).substr(lengthOfMark, end - lengthOfMark);
            if (lengthOfMark > 1 || !rest_.starts_with(closing)) return text;
            text += closing;
        }
    }

    std::string variable() {
        const int opened = line_;
        const std::optional<std::string> name = takes('(') && !isNext('$') ? piece() : std::nullopt;
        if (!name) reject("$ must be in quotes, or start a variable such as $(NAME)");
        close(opened);
        const auto found = variables_.find(*name);
        if (found == variables_.end()) reject("no earlier rsl_substitution defines {}", excerpt(*name, 40));
        substituted_ += found->second.size();
        if (substituted_ > kMostSubstituted) reject("the variables come to more than 8 MiB");
        return found->second;
    }

    std::string_view rest_;
    int line_ = 1;
    std::vector<RslRelation> relations_;
    std::map<std::string, std::string> variables_;
    size_t substituted_ = 0;
};

}  // namespace

std::vector<RslRelation> parseRsl(std::string_view text) {
    return Parser(text).job();
}

std::vector<std::string_view> splitRsl(std::string_view text) {
    return Parser(text).texts();
}

}  // namespace gridgate::forms
