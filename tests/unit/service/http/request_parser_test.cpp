#include "service/http/request_parser.h"

#include "service/http/routes.h"
#include "support/check.h"
#include "support/property.h"

namespace gridgate::test {

// Each request as "METHOD PATH BODY", when the bytes arrive in runs of that size.
static Strings parsed(std::string_view bytes, size_t run) {
    http::RequestParser parser;
    Strings requests;
    std::optional<std::string> current;
    for (size_t at = 0; at < bytes.size(); at += run) {
        parser.feed(bytes.substr(at, run));
        while (true) {
            http::Request request;
            if (!current && !parser.readHead(request)) break;
            if (!current) current = request.summary() + " ";
            if (!parser.readBody([&](std::string_view part) { *current += part; }, at + run >= bytes.size())) break;
            requests.push_back(std::exchange(current, std::nullopt).value());
        }
    }
    return requests;
}

static http::Request headOf(const std::string& bytes) {
    http::RequestParser parser;
    http::Request request;
    parser.feed(bytes);
    CHECK(parser.readHead(request));
    return request;
}

TEST(anyBodyComesThroughWholeHoweverItsBytesArrive) {
    CHECK(forAllTexts({"\r\n", "\n", "0\r\n\r\n", "GET / HTTP/1.1\r\n\r\n", "a"}, [](const std::string& body) {
        const std::string chunk = body.empty() ? "" : fmt::format("{:x};x=y\r\n{}\r\n", body.size(), body);
        const std::string bytes = fmt::format(
            "POST /a HTTP/1.1\r\nContent-Length: {}\r\n\r\n{}\r\n"
            "PROPFIND /b HTTP/1.1\nTransfer-Encoding: chunked\n\n{}{}0\r\nTrailer: x\r\n\r\n"
            "GET /c HTTP/1.1\r\n\r\n"
            "POST /d HTTP/1.0\r\n\r\n{}",
            body.size(), body, chunk, chunk, body);
        const Strings expected = {"POST /a " + body, "PROPFIND /b " + body + body, "GET /c ", "POST /d " + body};
        return std::ranges::all_of(std::array<size_t, 3>{1, 7, bytes.size()},
                                   [&](size_t run) { return parsed(bytes, run) == expected; });
    }));
}

TEST(anyBytesAreParsedOrRefusedWithAnError) {
    CHECK(forAllTexts({"GET ", "/", " HTTP/1.1", "\r\n", "\n", ":", "Content-Length: ", "9",
                       "Transfer-Encoding: chunked", "%", "://"},
                      [](const std::string& bytes) {
                          try {
                              return parsed(bytes, 3).size() <= static_cast<size_t>(std::ranges::count(bytes, '\n'));
                          } catch (const Error& error) {
                              return error.kind() == ErrorKind::Malformed;
                          }
                      }));
}

TEST(anAbsoluteTargetGivesItsPathQueryAndHost) {
    const http::Request request =
        headOf("GET http://ce.example.org:8443/v1/a%20b?x=1+2&y HTTP/1.1\r\nHost: other\r\n\r\n");
    CHECK_EQUAL(request.path, "/v1/a b");
    CHECK(request.query == decltype(request.query){{"x", "1 2"}, {"y", ""}});
    CHECK_EQUAL(request.header("host"), "ce.example.org:8443");
    CHECK_EQUAL(headOf("GET https://ce.example.org?wsdl HTTP/1.1\r\n\r\n").path, "/");
    CHECK_EQUAL(headOf("GET /a?b=http://c/d HTTP/1.1\r\n\r\n").path, "/a");
}

TEST(credentialsAreReadFromTheAuthorizationHeader) {
    const auto secretsIn = [](const std::string& value) {
        return headOf("GET / HTTP/1.1\r\nAuthorization: " + value + "\r\n\r\n").secrets;
    };
    CHECK(!secretsIn("bearer  abc").at(0).user && secretsIn("bearer  abc").at(0).text == "abc");
    CHECK(secretsIn("Basic YW5uOmE6Yg==").at(0).user == "ann" && secretsIn("Basic YW5uOmE6Yg==").at(0).text == "a:b");
    for (const char* value : {"Basic YW5u", "Basic !", "Basic", "Bearer", "Digest a", ""})
        CHECK(secretsIn(value).empty());
}

TEST(limitsAreMetExactlyAndBeforeTheLineHasEnded) {
    const std::string longest = "/" + std::string(8191, 'a');
    CHECK_EQUAL(headOf("GET " + longest + " HTTP/1.1\r\n\r\n").path, longest);
    CHECK_FAILS(headOf("GET " + longest + "a HTTP/1.1\r\n\r\n"), TooLarge, "8 KiB");
    CHECK_FAILS(headOf("GET " + longest + longest), TooLarge, "8 KiB");
    CHECK_FAILS(headOf("GET / HTTP/1.1\r\nA: " + std::string(80'000, 'a')), TooLarge, "64 KiB");
    CHECK_FAILS(headOf("GET / HTTP/1.1\r\nA: " + std::string(70'000, 'a') + "\r\n\r\n"), TooLarge, "64 KiB");
}

TEST(aRequestWhoseEndIsInDoubtIsRefused) {
    for (const std::string headers :
         {"Content-Length: 1\r\nTransfer-Encoding: chunked", "Content-Length: 1\r\nContent-Length: 2",
          "Content-Length: -1", "Transfer-Encoding: gzip", "Content-Length : 1"})
        CHECK_FAILS(headOf("POST / HTTP/1.1\r\n" + headers + "\r\n\r\n"), Malformed, "");
    CHECK_FAILS(parsed("POST / HTTP/1.1\r\nContent-Length: 3\r\n\r\nab", 1), Malformed, "cut short");
    CHECK_FAILS(parsed("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nx\r\n", 99), Malformed, "wrongly encoded");
}

TEST(aRouteTakesThePathsThatFitItsPattern) {
    Strings parts;
    const auto keep = [&](const http::Request&, Strings found) {
        parts = std::move(found);
        return nullptr;
    };
    http::Routes routes;
    routes.add({{"GET", "/jobs/{}/files/*", keep},
                {"PUT", "/jobs/{}/files/*", keep},
                {"POST", "/jobs/{}", keep},
                {"GET", "/?wsdl", keep}});

    routes.open(headOf("HEAD /jobs/7/files/a/b HTTP/1.1\r\n\r\n"));
    CHECK_EQUAL(parts, {"7", "a/b"});
    const auto methodsFor = [&](const std::string& target) {
        return join(routes.methodsFor(headOf("X " + target + " HTTP/1.1\r\n\r\n")), " ");
    };
    CHECK_EQUAL(methodsFor("/jobs/7/files/"), "GET HEAD PUT");
    CHECK_EQUAL(methodsFor("/jobs/7"), "POST");
    CHECK_EQUAL(methodsFor("/?WSDL"), "GET HEAD");
    for (const char* unknown : {"/jobs/7/files", "/jobs/7/", "/jobs", "/", "/?wsdl&a"})
        CHECK_EQUAL(methodsFor(unknown), "");
}

}  // namespace gridgate::test
