#include "system/log.h"

#include <fcntl.h>
#include <log4cplus/consoleappender.h>
#include <log4cplus/fileappender.h>
#include <log4cplus/layout.h>
#include <log4cplus/logger.h>
#include <log4cplus/syslogappender.h>

#include <array>

#include "model/url.h"
#include "system/descriptor.h"

namespace gridgate::log {
namespace {

std::optional<log4cplus::Logger> logger;

log4cplus::LogLevel levelOf(LogLevel level) {
    constexpr std::array kLevels = {log4cplus::DEBUG_LOG_LEVEL, log4cplus::INFO_LOG_LEVEL, log4cplus::WARN_LOG_LEVEL,
                                    log4cplus::ERROR_LOG_LEVEL};
    return kLevels.at(static_cast<size_t>(level));
}

log4cplus::Appender* newAppender(const LogSettings& settings) {
    if (settings.syslog) return new log4cplus::SysLogAppender("gridgated");
    if (settings.file.empty()) return new log4cplus::ConsoleAppender(/*logToStdErr=*/true, /*immediateFlush=*/true);
    // log4cplus would carry on without the file.
    if (!Descriptor(::open(settings.file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0640))) {
        failWithErrno("write the log", settings.file.native());
    }
    return new log4cplus::FileAppender(settings.file, std::ios::app);
}

}  // namespace

void open(const LogSettings& settings) {
    const log4cplus::SharedAppenderPtr appender(newAppender(settings));
    const char* pattern = settings.syslog ? "%m" : "%d{%Y-%m-%dT%H:%M:%S.%q}Z %-5p %m%n";
    appender->setLayout(std::make_unique<log4cplus::PatternLayout>(pattern));
    logger = log4cplus::Logger::getRoot();
    logger->addAppender(appender);
    logger->setLogLevel(levelOf(settings.level));
}

void write(LogLevel level, std::string_view message) {
    if (logger && logger->isEnabledFor(levelOf(level)))
        logger->log(levelOf(level), oneLine(withoutPasswords(std::string(message))));
}

}  // namespace gridgate::log
