// Declares CppUnit test cases as plain functions, and checks with readable failures.
#pragma once

#include <cppunit/TestAssert.h>

#include <functional>

#include "model/error.h"
#include "model/json.h"

#define TEST(name)                                                                     \
    static void name();                                                                \
    static const bool name##IsRegistered = gridgate::test::add(__FILE__, #name, name); \
    static void name()

#define CHECK(...) CPPUNIT_ASSERT((__VA_ARGS__))
#define CHECK_EQUAL(actual, ...) \
    gridgate::test::checkEqual<std::decay_t<decltype(actual)>>(actual, __VA_ARGS__, CPPUNIT_SOURCELINE())
#define CHECK_CONTAINS(text, part) gridgate::test::checkContains(text, part, CPPUNIT_SOURCELINE())

// The expression must throw an Error of that kind, with `part` in its message.
#define CHECK_FAILS(expression, kind, part) \
    gridgate::test::checkFails([&] { expression; }, ErrorKind::kind, part, CPPUNIT_SOURCELINE())

namespace gridgate::test {

bool add(const char* file, const char* name, void (*body)()) noexcept;

// Marks the running file's tests as skipped, unless one fails.
void skip(std::string_view why);

template <class T>
std::string show(const T& value) {
    return isAbsent(value) ? "nothing" : toJson(value).dump();
}

template <class T>
void checkEqual(const T& actual, const T& expected, const CppUnit::SourceLine& line) {
    if (actual != expected) CppUnit::Asserter::failNotEqual(show(expected), show(actual), line);
}

void checkContains(std::string_view text, std::string_view part, const CppUnit::SourceLine& line);
void checkFails(const std::function<void()>& action, ErrorKind kind, std::string_view part,
                const CppUnit::SourceLine& line);

inline Time at(std::string_view text) {
    return parseTime(text).value();
}

}  // namespace gridgate::test
