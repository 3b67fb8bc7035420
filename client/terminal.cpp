#include "client/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>

#include "model/size.h"
#include "model/text.h"
#include "system/descriptor.h"

namespace gridgate::client {
namespace {

constexpr const char* kWipeLine = "\r\033[K";

std::string lastWords;

void sayLastWords(int signal) {
    [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, lastWords.data(), lastWords.size());
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

}  // namespace

void noteIfInterrupted(const std::string& message) {
    lastWords = "\n" + message + "\n";
    if (std::signal(SIGINT, sayLastWords) == SIG_IGN) std::signal(SIGINT, SIG_IGN);
}

void note(std::string_view message) {
    std::fflush(stdout);
    fmt::print(stderr, "{}\n", oneLine(message));
}

void report(const Error& error) {
    for (const Problem& problem : error.problems()) note("gridgate: " + describe(problem));
}

std::function<void(std::string_view)> writeTo(std::FILE* stream) {
    return [stream](std::string_view bytes) {
        if (std::fwrite(bytes.data(), 1, bytes.size(), stream) != bytes.size()) failWithErrno("write", "the output");
    };
}

std::optional<size_t> terminalWidth() {
    constexpr size_t kUsual = 80;
    winsize size{};
    if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0) return std::nullopt;
    return size.ws_col > 10 ? size.ws_col : kUsual;
}

ProgressLine::ProgressLine() : visible_(::isatty(STDERR_FILENO) != 0) {}

ProgressLine::~ProgressLine() {
    if (visible_) std::fputs(kWipeLine, stderr);
}

void ProgressLine::show(std::string_view text) const {
    if (!visible_) return;
    winsize size{};
    const bool known = ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 10;
    fmt::print(stderr, "{}{}", kWipeLine, excerpt(text, known ? size.ws_col - 1 : 79));
}

void ProgressBar::show(int64_t done) {
    constexpr int64_t kWidth = 20;
    const auto now = std::chrono::steady_clock::now();
    if (now - shown_ < Milliseconds(100)) return;
    shown_ = now;
    const int64_t percent = std::min<int64_t>(100 * done / std::max<int64_t>(size_, 1), 100);
    const std::string name = std::filesystem::path(name_).filename();
    line_.show(fmt::format("[{:<{}}] {:>3}% of {}  {}", std::string(percent * kWidth / 100, '#'), kWidth, percent,
                           readable(Bytes{size_}), name));
}

}  // namespace gridgate::client
