#include "jsdl/sweep_function.h"

#include <cmath>
#include <set>

#include "jsdl/namespaces.h"

namespace gridgate::jsdl {
namespace {

using xml::Element;

constexpr int kMostDecimals = 30;

int decimalsIn(const std::string& number) {
    const std::string lower = lowerCase(number);
    const std::vector<std::string_view> parts = split(lower, "e");
    const size_t point = parts.front().find('.');
    const auto written = static_cast<int64_t>(point == std::string::npos ? 0 : parts.front().size() - point - 1);
    const int64_t exponent = parts.size() > 1 ? parseNumber<int16_t>(parts.back()).value_or(0) : 0;
    return static_cast<int>(std::clamp<int64_t>(written - exponent, 0, kMostDecimals));
}

// The number in units of that decimal, which it may lie between.
long double unitsIn(const Element& loop, std::string_view what, const std::string& text, int decimals) {
    if (text.empty()) loop.reject("needs {}", what);
    const std::optional<long double> number = parseNumber<long double>(text);
    if (!number) loop.reject("has \"{}\" as {}; it must be a number", excerpt(text), what);
    const long double units = *number * std::pow(10.0L, decimals);
    if (!(std::abs(units) <= 1e18L))
        loop.reject("has {} as {}, which takes over 18 digits; use Values", excerpt(text), what);
    const bool isWhole = std::abs(units - std::round(units)) <= std::abs(units) * 1e-18L;
    if (!isWhole && loop.name == "LoopInteger")
        loop.reject("has {} as {}; use a whole number, or LoopDouble", excerpt(text), what);
    return isWhole ? std::round(units) : units;
}

}  // namespace

SweepFunction::SweepFunction(xml::Reader& reader, const Element& element) {
    if (element.name == "Values") {
        const auto add = [&](const Element& value) { values_.push_back(xml::exactText(value)); };
        reader.readChildren(element, {{{kSweepFunctions, kSweep},
                                       {{.name = "Value", .read = add, .repeats = true, .emptyMatters = true}}}});
    } else {
        readLoop(reader, element);
    }
    if (size() == 0) element.reject("gives no values");
}

void SweepFunction::readLoop(xml::Reader& reader, const Element& loop) {
    const std::string step = loop.attribute("step").empty() ? "1" : loop.attribute("step");
    if (loop.name == "LoopDouble") decimals_ = std::max(decimalsIn(loop.attribute("start")), decimalsIn(step));
    start_ = std::llround(unitsIn(loop, "a start attribute", loop.attribute("start"), decimals_));
    step_ = std::llround(unitsIn(loop, "its step", step, decimals_));
    if (step_ == 0) loop.reject("has a step of 0, and would never end");
    const auto stepsTo = [&](std::string_view what, const std::string& text) {
        return (unitsIn(loop, what, text, decimals_) - start_) / step_;
    };
    const long double last = stepsTo("an end attribute", loop.attribute("end"));
    if (last < 0) loop.reject("steps away from its end; change the sign of step");
    steps_ = static_cast<int64_t>(last) + 1;

    std::set<int64_t> exceptions;
    const auto except = [&](const Element& element) {
        const long double at = stepsTo("an Exception", xml::token(element));
        if (at >= 0 && at <= last && at == std::round(at)) exceptions.insert(std::llround(at));
    };
    reader.readChildren(loop, {{{kSweepFunctions, kSweep}, {{.name = "Exception", .read = except, .repeats = true}}}});
    for (const int64_t at : exceptions) skipped_.push_back(at - std::ssize(skipped_));
}

int64_t SweepFunction::size() const {
    return std::ssize(values_) + steps_ - std::ssize(skipped_);
}

std::string SweepFunction::at(int64_t index) const {
    if (!values_.empty()) return values_.at(index);
    const int64_t units = start_ + step_ * (index + (std::ranges::upper_bound(skipped_, index) - skipped_.begin()));
    std::string digits = fmt::format("{:0{}}", std::abs(units), decimals_ + 1);
    if (decimals_ > 0) digits.insert(digits.size() - decimals_, ".");
    return units < 0 ? "-" + digits : digits;
}

}  // namespace gridgate::jsdl
