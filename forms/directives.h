// What the readers of the five dialects share: tables of options, and the values that options have in common.
// A value that cannot be read is thrown as cannot() does.
#pragma once

#include <span>

#include "forms/job_draft.h"

namespace gridgate::forms {

using Obey = std::function<void(JobDraft&, const std::string& value)>;

enum class Takes { Nothing, Value, ValueAfterEquals, TwoValues };

struct Option {
    std::string_view names;  // parted by spaces, the usual one first
    Takes takes;
    Obey obey;
    std::string_view flagValue{};  // these two are for the sbatch options that are flags of the client too
    std::string_view flagHelp{};
};

using Options = std::vector<Option>;

// Obeys each option among the words of one line. As with getopt, a long option may be cut short, and a letter may have
// its value attached. Where options are words with one dash, as in LSF, only a value that starts with a digit may be.
void obeyOptions(JobDraft& draft, int line, const Strings& words, const Options& options);

// Parts a line as a shell would, up to a word that starts with #.
Strings wordsOfDirective(std::string_view line);

// The items of a list, without their padding. A separator in quotes or brackets parts nothing.
Strings itemsOf(std::string_view list, char separator = ',');

// NAME and VALUE from NAME=VALUE. The value is empty if there is none, and loses any quotes around it.
std::pair<std::string, std::string> nameAndValue(std::string_view item);

std::string unquoted(std::string_view text);

int64_t countIn(std::string_view text, int64_t least = 1);

// A number with a unit of K, M, G or T, which count in 1024s. Without a unit it counts in `usualUnit` bytes.
int64_t bytesIn(std::string_view text, int64_t usualUnit);

// Fields parted by colons. `units` has the seconds of each, from the last field backwards.
int64_t secondsIn(std::string_view text, std::initializer_list<int64_t> units, std::string_view form);

// y, yes, n or no.
bool yesIn(std::string_view text);

// Sets the element to the option's value, to its value as a count, or to true.
Obey textInto(std::string_view element);
Obey countInto(std::string_view element);
Obey turnOn(std::string_view element);

// For an option that asks for what gridgate does in any case.
void isSoAlready(JobDraft& draft, const std::string& value);

// For an option that asks for all of the user's variables.
void noteOnlyNamedVariables(JobDraft& draft, const std::string& value);

Obey refusedFor(std::string_view why);

// What is said of an option, or an item of one, that no table has.
[[noreturn]] void failAsUnknown();

void setWallTime(JobDraft& draft, int64_t seconds);

// `element` is one of the three ways of asking for memory.
void setMemory(JobDraft& draft, const std::string& element, int64_t bytes);
bool hasMemory(const JobDraft& draft);

// `element` is Gpus or GpusPerHost.
void setGpus(JobDraft& draft, const std::string& element, int64_t count, const std::string& model = "");

// Indices such as "0-9:2,15", which may end in %N for a cap.
void setArray(JobDraft& draft, const std::string& indices);

// `element` is OutputPattern or ErrorPattern. `codes` has the dialect's placeholders, each with what it becomes.
using Codes = std::span<const std::pair<std::string_view, std::string_view>>;
std::string patternOf(std::string_view path, Codes codes);
void setPattern(JobDraft& draft, const std::string& element, const std::string& pattern);

// The client turns this into the ids of the caller's jobs that have that name.
constexpr std::string_view kByName = "name:";

// For the dialects in which a dependency is an id or a job's name.
std::string idOrName(const std::string& written);

// For a dialect's second option about whom to charge.
void projectUnlessGiven(JobDraft& draft, const std::string& name);

// Items that are NAME=VALUE or NAME, parted by commas.
void addVariables(JobDraft& draft, const std::string& list);

// Sets when mail is sent from letters such as "abe".
void setMailLetters(JobDraft& draft, const std::string& letters);
void setMailTo(JobDraft& draft, const std::string& addresses);

// For a resource that only a site defines: a feature if it is true, and otherwise a count.
void addSitesResource(JobDraft& draft, const std::string& name, const std::string& value, int64_t times = 1);

}  // namespace gridgate::forms
