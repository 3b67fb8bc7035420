#include "jsdl/range.h"

#include <cmath>

#include "jsdl/namespaces.h"

namespace gridgate::jsdl {
namespace {

using xml::Element;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Bound {
    double value;
    bool exclusive = false;
};

struct Span {
    Bound lower{0};
    Bound upper{kInfinity};

    bool holds(double value) const {
        return (lower.exclusive ? value > lower.value : value >= lower.value) &&
               (upper.exclusive ? value < upper.value : value <= upper.value);
    }
};

double amountOf(const Element& range, std::string_view text) {
    const std::optional<double> value = parseNumber<double>(text);
    if (!value || std::isnan(*value)) range.reject("is \"{}\"; it must be a number, with no unit", excerpt(text));
    if (*value < 0) range.reject("is {}; it must not be negative", *value);
    return *value;
}

Bound boundOf(const Element& range, const Element& bound) {
    const std::string text = bound.attribute("exclusiveBound");
    const std::optional<bool> exclusive = text.empty() ? false : xml::parseBoolean(text);
    if (!exclusive) bound.reject("has exclusiveBound=\"{}\"; it must be true or false", excerpt(text));
    return {amountOf(range, xml::exactText(bound)), *exclusive};
}

// The spans whose union the range allows. A lower and an upper bound make one span: their authors mean "between".
std::vector<Span> spansOf(xml::Reader& reader, const Element& range) {
    if (range.children.empty()) {
        const double value = amountOf(range, range.text);
        return {{{value}, {value}}};
    }
    std::vector<Span> spans;
    const auto boundRule = [&](std::string_view name, std::optional<Span>& span, Bound Span::*end) {
        const auto read = [&range, &span, end](const Element& bound) {
            span = span.value_or(Span{});
            (*span).*end = boundOf(range, bound);
        };
        return xml::Rule{.name = name, .read = read, .emptyMatters = true, .attributes = {"exclusiveBound"}};
    };
    const auto exact = [&](const Element& element) {
        const double value = amountOf(range, xml::exactText(element));
        const std::string epsilon = element.attribute("epsilon");
        // A tolerance must not turn a request for 4 CPUs into one for 3, so it only helps to find a whole number.
        const bool nearWhole = !epsilon.empty() && std::abs(std::round(value) - value) <= amountOf(element, epsilon);
        const Bound bound{nearWhole ? std::round(value) : value};
        spans.push_back({bound, bound});
    };
    const auto between = [&](const Element& element) {
        std::optional<Span> span;
        reader.readChildren(
            element, {{{kJsdl, range.uri},
                       {boundRule("LowerBound", span, &Span::lower), boundRule("UpperBound", span, &Span::upper)}}});
        if (span) spans.push_back(*span);
    };
    std::optional<Span> bounded;
    reader.readChildren(
        range, {{{kJsdl, range.uri},
                 {boundRule("LowerBoundedRange", bounded, &Span::lower),
                  boundRule("UpperBoundedRange", bounded, &Span::upper),
                  {.name = "Exact", .read = exact, .repeats = true, .emptyMatters = true, .attributes = {"epsilon"}},
                  {.name = "Range", .read = between, .repeats = true}}}});
    if (bounded) spans.push_back(*bounded);
    for (const Span& span : spans) {
        if (span.lower.value < span.upper.value || span.holds(span.lower.value)) continue;
        range.reject("allows no value between {} and {}", span.lower.value, span.upper.value);
    }
    if (spans.empty()) spans.emplace_back();
    return spans;
}

int64_t wholeWithin(const Element& range, double value, int64_t largest) {
    if (value > static_cast<double>(largest)) range.reject("is {}; it must be at most {}", value, largest);
    return static_cast<int64_t>(std::ceil(value));
}

int64_t leastFrom(int64_t floor, xml::Reader& reader, const Element& range) {
    const std::vector<Span> spans = spansOf(reader, range);
    std::optional<double> least;
    for (const Span& span : spans) {
        const double first = span.lower.exclusive ? std::floor(span.lower.value) + 1 : std::ceil(span.lower.value);
        const double count = std::max(first, static_cast<double>(floor));
        if (span.holds(count)) least = std::min(least.value_or(count), count);
    }
    if (least) return wholeWithin(range, *least, kLargestCount);
    const auto [lower, upper] = spans.front();
    if (upper.value == 0) range.reject("is 0; it must be 1 or more");
    if (lower.value == upper.value) range.reject("is {}; it must be a whole number", lower.value);
    range.reject("allows no whole number between {} and {}", lower.value, upper.value);
}

}  // namespace

int64_t leastWholeNumber(xml::Reader& reader, const Element& range) {
    return leastFrom(0, reader, range);
}

int64_t leastCount(xml::Reader& reader, const Element& range) {
    return leastFrom(1, reader, range);
}

std::optional<MinimumSize> leastSize(xml::Reader& reader, const Element& range) {
    const auto lowerEnd = [](const Span& span) { return std::pair(span.lower.value, span.lower.exclusive); };
    const Bound least = std::ranges::min(spansOf(reader, range), {}, lowerEnd).lower;
    if (least.value == 0) return std::nullopt;
    return MinimumSize{{wholeWithin(range, least.value, int64_t{1} << 53)}, least.exclusive};
}

std::optional<Seconds> timeLimit(xml::Reader& reader, const Element& range) {
    std::optional<double> greatest;
    for (const Span& span : spansOf(reader, range)) {
        const bool open = std::isinf(span.upper.value);
        const double bound = open ? span.lower.value : span.upper.value;
        if (std::isinf(bound) || (open && bound == 0)) continue;
        greatest = std::max(greatest.value_or(0), bound);
    }
    if (!greatest) return std::nullopt;
    if (*greatest == 0) range.reject("is 0; give a limit of at least one second, or leave it out");
    return Seconds(wholeWithin(range, *greatest, kLongestDuration.count()));
}

}  // namespace gridgate::jsdl
