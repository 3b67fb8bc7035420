#include "forms/batch_script.h"

#include "forms/dialects.h"
#include "model/encoding.h"

namespace gridgate::forms {
namespace {

struct Syntax {
    ScriptDialect dialect;
    std::string_view mark;
    std::string_view command;
    std::string_view variables;  // a sign of the dialect in a script that has no directives
    bool mayBeIndented;
    bool isReadAfterCommands;
    bool isContinuedByBackslash;
    const Options& (*options)();  // null for keywords
};

// clang-format off
constexpr Syntax kSyntaxes[] = {
    {ScriptDialect::slurm,       "#SBATCH", "sbatch",   "SLURM_", false, false, false, slurmOptions},
    {ScriptDialect::pbs,         "#PBS",    "qsub",     "PBS_",   true,  false, true,  pbsOptions},
    {ScriptDialect::lsf,         "#BSUB",   "bsub",     "LSB_",   true,  true,  true,  lsfOptions},
    {ScriptDialect::gridengine,  "#$",      "qsub",     "SGE_",   false, true,  false, gridEngineOptions},
    {ScriptDialect::loadleveler, "# @",     "llsubmit", "LOADL_", true,  true,  true,  nullptr},
};
// clang-format on

constexpr size_t kMostDirectives = 1000;

// The text after the dialect's mark, if the line has the form of a directive. Comments such as "#$HOME/bin/old" and
// "# @author Ann" have not.
std::optional<std::string_view> afterMark(std::string_view line, const Syntax& syntax) {
    line = trim(line);
    if (syntax.options == nullptr) {
        if (!line.starts_with('#') || !trim(line.substr(1)).starts_with('@')) return std::nullopt;
        const std::string_view statement = trim(trim(line.substr(1)).substr(1));
        const bool isAssignment = contains(statement, "=") && madeOf(nameAndValue(statement).first, "._");
        return isAssignment || equalIgnoringCase(statement, "queue") ? std::optional(statement) : std::nullopt;
    }
    if (!line.starts_with(syntax.mark)) return std::nullopt;
    const std::string_view rest = line.substr(syntax.mark.size());
    const bool isOption = trim(rest).starts_with('-') && trim(rest).find_first_not_of('-') != std::string_view::npos;
    const bool isParted = syntax.mark != "#$" && (rest.starts_with(' ') || rest.starts_with('\t'));
    return isOption || isParted ? std::optional(trim(rest)) : std::nullopt;
}

class ScriptText {
public:
    explicit ScriptText(std::string_view bytes) {
        const std::string text = asUnixText(bytes);
        for (const std::string_view line : split(text, "\n")) lines_.emplace_back(line);
        const auto isCommand = [&](size_t at) {
            const bool continuesDirective = at > 0 && lines_[at - 1].ends_with('\\') && contains(lines_[at - 1], "#");
            return !trim(lines_[at]).empty() && !trim(lines_[at]).starts_with('#') && !continuesDirective;
        };
        while (header_ < lines_.size() && !isCommand(header_)) ++header_;
    }

    std::string text() const { return join(lines_, "\n"); }

    // The line of the dialect's first directive, from 1.
    std::optional<int> firstOf(const Syntax& syntax, bool onlyInHeader) const {
        for (size_t at = 0; at < (onlyInHeader ? header_ : lines_.size()); ++at) {
            const std::optional<std::string_view> rest = afterMark(lines_[at], syntax);
            if (rest && (syntax.options != nullptr ? rest->starts_with('-') : KeywordReader::isUsual(*rest)))
                return at + 1;
        }
        return std::nullopt;
    }

    // Null for a plain script.
    const Syntax* syntax() const {
        for (const bool onlyInHeader : {true, false}) {
            const Syntax* found = nullptr;
            for (const Syntax& each : kSyntaxes) {
                const std::optional<int> line = firstOf(each, onlyInHeader);
                if (line && found != nullptr) failAsMixed(*found, each, *line);
                if (line) found = &each;
            }
            if (found != nullptr) return found;
        }
        // A directive with a slip in it, such as "#SBATCH mem=3G", is to be refused and not passed over.
        for (const Syntax& each : kSyntaxes) {
            const auto isMarked = [&](const std::string& line) { return afterMark(line, each).has_value(); };
            if (each.options != nullptr && std::ranges::any_of(std::span(lines_).first(header_), isMarked))
                return &each;
        }
        const std::string all = text();
        const auto* used =
            std::ranges::find_if(kSyntaxes, [&](const Syntax& each) { return contains(all, each.variables); });
        return used == std::end(kSyntaxes) ? nullptr : used;
    }

    // Gives each directive with its line, and notes those that the dialect's own command would not read. The ones in
    // the header become empty comments: the JSDL now says what holds, and a flag may have changed that.
    std::vector<std::pair<int, std::string>> takeDirectives(const Syntax& syntax, JobDraft& draft) {
        std::vector<std::pair<int, std::string>> directives;
        for (size_t at = 0; at < lines_.size(); ++at) {
            const std::optional<std::string_view> rest = afterMark(lines_[at], syntax);
            if (!rest) continue;
            const int line = static_cast<int>(at) + 1;
            const bool isLate = at >= header_ && !syntax.isReadAfterCommands;
            if (isLate || (!syntax.mayBeIndented && !lines_[at].starts_with('#'))) {
                draft.noteAt(line,
                             fmt::format("this directive is not read, as {} would not read it: it {}", syntax.command,
                                         isLate ? "comes after the first command" : "is indented"));
                continue;
            }
            std::string& directive = directives.emplace_back(line, *rest).second;
            if (at < header_) lines_[at] = "#";
            while (syntax.isContinuedByBackslash && directive.ends_with('\\') && ++at < lines_.size()) {
                directive.replace(directive.size() - 1, 1, continuationIn(lines_[at], syntax));
                if (at < header_) lines_[at] = "#";
            }
            if (directive.ends_with('\\')) directive.pop_back();
            if (directives.size() > kMostDirectives)
                fail(ErrorKind::TooLarge, "the script has over {} directives", kMostDirectives);
        }
        return directives;
    }

private:
    static std::string continuationIn(std::string_view line, const Syntax& syntax) {
        std::string_view rest = trim(line);
        if (rest.starts_with(syntax.mark) && syntax.options != nullptr)
            return std::string(rest.substr(syntax.mark.size()));
        if (!rest.starts_with('#')) return std::string(line.substr(0, line.find_last_not_of(" \t") + 1));
        rest = trim(rest.substr(1));
        return " " + std::string(rest.substr(rest.starts_with('@') ? 1 : 0));
    }

    [[noreturn]] static void failAsMixed(const Syntax& one, const Syntax& other, int line) {
        throw Error(
            ErrorKind::Invalid,
            Problem{fmt::format(
                        "the script has both {} and {} directives; choose one kind with --dialect {} or --dialect {}",
                        one.mark, other.mark, nameOf(one.dialect), nameOf(other.dialect)),
                    "", line});
    }

    Strings lines_;
    size_t header_ = 0;  // how many lines come before the first command
};

void obeyDirective(JobDraft& draft, const Syntax& syntax, int line, const std::string& directive) {
    // Grid Engine ends a line at any #.
    const std::string text =
        syntax.dialect == ScriptDialect::gridengine ? directive.substr(0, directive.find('#')) : directive;
    Strings words;
    draft.obey({line, "this directive"}, [&] { words = wordsOfDirective(text); });
    obeyOptions(draft, line, words, syntax.options());
}

}  // namespace

bool isScript(std::string_view bytes) {
    return trim(withoutByteOrderMark(fromMarkedUtf16(bytes))).starts_with('#');
}

std::optional<int> firstDirectiveIn(std::string_view bytes) {
    const ScriptText script(bytes);
    for (const Syntax& syntax : kSyntaxes) {
        if (const std::optional<int> line = script.firstOf(syntax, !syntax.isReadAfterCommands)) return line;
    }
    return std::nullopt;
}

std::unique_ptr<JobDraft> readBatchScript(std::string_view bytes, const std::string& name,
                                          std::optional<ScriptDialect> dialect, DraftTerms terms) {
    ScriptText script(bytes);
    if (contains(script.text(), std::string_view("\0", 1)))
        fail(ErrorKind::Invalid, "the script has a NUL byte, so it is not text");
    const Syntax* syntax = dialect ? std::ranges::find(kSyntaxes, *dialect, &Syntax::dialect) : script.syntax();

    auto draft = std::make_unique<JobDraft>(JobEditor(), std::move(terms));
    const auto directives =
        syntax == nullptr ? std::vector<std::pair<int, std::string>>() : script.takeDirectives(*syntax, *draft);
    const std::string text = script.text();
    draft->set("JobName", wellFormed(name));
    // Blank lines before #! would hide it from the kernel.
    draft->setScript(trim(text).starts_with("#!") ? text.substr(text.find("#!")) : text);
    if (!trim(text).starts_with("#!")) draft->set("Executable", "/bin/bash");
    if (syntax != nullptr) draft->set("Dialect", nameOf(syntax->dialect));
    draft->takeChanged();

    KeywordReader keywords;
    for (const auto& [line, directive] : directives) {
        if (syntax->options == nullptr) keywords.obey(*draft, line, directive);
        if (syntax->options != nullptr) obeyDirective(*draft, *syntax, line, directive);
    }
    return draft;
}

}  // namespace gridgate::forms
